#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace fabmark {

// One row of a table of options. The table drives both the parser and the help.
struct Option {
    char letter;  // 0 if there is only the long name
    std::string name;
    std::string value;  // its name in the help: empty for none, and in brackets if it is optional
    std::string help;
    std::function<void(const std::string& value)> apply;

    // An optional value is attached, as in -z50, unless this says that the next word is one.
    bool (*is_value)(std::string_view next_word) = nullptr;
};

// Applies the options among `words`, in GNU syntax, and returns the other words. An error names the option.
std::vector<std::string> parse_command_line(std::vector<std::string> words, const std::vector<Option>& table);

std::string describe_options(const std::vector<Option>& table);

}  // namespace fabmark
