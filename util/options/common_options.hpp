#pragma once

#include <string>
#include <vector>

#include "util/options/command_line.hpp"

namespace fabmark {

class RowSink;

// What every benchmark adds to the options of the program that it replaces.
struct CommonOptions {
    std::string results_path;
    std::string label;
    bool check = true;
    double watchdog_s = 300;  // 0: none
    RowSink* sink = nullptr;  // set by `fabmark run`
};

std::vector<Option> common_option_table(CommonOptions& options);

}  // namespace fabmark
