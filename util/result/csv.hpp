#pragma once

#include <string>

#include "util/result/records.hpp"

// Results as tidy CSV: a line for each size, with the same columns for every benchmark.
namespace fabmark {

// Neither ends in a line end.
std::string csv_header();
std::string csv_line(const Record& run, const Record& result);

// Text that a spreadsheet reads back as that text on one line, and never as a formula.
std::string csv_text(const std::string& text);

}  // namespace fabmark
