#pragma once

#include <cstdint>
#include <map>

#include "c/fabmark/common/command.hpp"

namespace fabmark::command {

// An option by its long name.
struct Choice {
    std::string name;
    std::string value;
    std::string place{};  // "file:line", if it is from a scenario
    bool is_boolean = false;
};

using Environment = std::map<std::string, std::string>;

// A program or a suite as it was asked for, with one value for each option.
struct Wish {
    std::string name;
    std::string place{};
    std::string id{};
    std::vector<Choice> choices{};
    Words arguments{};  // passed on as they are
    Environment environment{};
    std::uint64_t nodes = 0;  // 0: all
    double time_limit_s = 0;
    std::string obstacle{};  // why it cannot run, if that is known already
};

}  // namespace fabmark::command
