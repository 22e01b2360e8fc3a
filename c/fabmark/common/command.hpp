#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "util/options/command_line.hpp"

// What the subcommands of `fabmark` share.
namespace fabmark::command {

using Words = std::vector<std::string>;
using Text = const std::string&;

namespace status {
constexpr int pass = 0;
constexpr int fail = 1;    // or a regression
constexpr int unable = 2;  // to run, or to judge
}  // namespace status

// Returns the words that are not options. After -h it has printed the help, and returns nothing.
std::optional<Words> parse_or_help(const Words& words, std::vector<Option> table, const std::string& usage);

// Prints an error once, as from `name`, and turns it into a status.
int run_guarded(const std::string& name, const std::function<int()>& body);

}  // namespace fabmark::command
