#include "util/options/command_line.hpp"

#include <getopt.h>

#include <algorithm>

#include "util/error.hpp"
#include "util/options/values.hpp"

namespace fabmark {
namespace {

// getopt_long's code for the first long option; lower codes are letters.
constexpr int first_long_code = 256;

int argument_kind(const Option& option) {
    if (option.value.empty()) {
        return no_argument;
    }
    return option.value.front() == '[' && option.value.back() == ']' ? optional_argument : required_argument;
}

const Option* find_option(const std::vector<Option>& table, int code) {
    if (code >= first_long_code) {
        return &table[static_cast<std::size_t>(code - first_long_code)];
    }
    const auto found = std::find_if(table.begin(), table.end(), [&](const Option& o) { return o.letter == code; });
    return code == 0 || found == table.end() ? nullptr : &*found;
}

std::string spelling(const Option& option, int code) {
    return code >= first_long_code ? "--" + option.name : std::string{'-', option.letter};
}

[[noreturn]] void refuse_unknown(const std::string& word, int letter, const std::vector<Option>& table) {
    const std::string typed = word.substr(0, word.find('='));
    const std::string name = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
    std::vector<std::string> names;
    std::vector<std::string> begun;
    for (const Option& option : table) {
        names.push_back(option.name);
        if (letter == 0 && option.name.starts_with(name)) {
            begun.push_back("--" + option.name);
        }
    }
    if (begun.size() > 1) {
        throw Error("the option ", quote(typed), " is ambiguous: it could be ", join(begun, " or "));
    }
    const std::string near = nearest_word(name, names);
    throw Error("this program has no option ", quote(letter == 0 ? typed : std::string{'-', static_cast<char>(letter)}),
                near.empty() ? "; --help lists its options" : "; did you mean --" + near + "?");
}

void apply(const Option& option, int code, const std::string& value) {
    try {
        option.apply(value);
    } catch (const Error& error) {
        throw Error(spelling(option, code), value.empty() ? "" : " " + quote(value), ": ", error.what());
    }
}

}  // namespace

std::vector<std::string> parse_command_line(std::vector<std::string> words, const std::vector<Option>& table) {
    std::string letters = "-:";  // other words come back in order, and a missing value is told from an unknown option
    std::vector<option> names;
    for (const Option& entry : table) {
        if (entry.letter != 0) {
            letters += entry.letter + std::string(static_cast<std::size_t>(argument_kind(entry)), ':');
        }
        names.push_back(
            {entry.name.c_str(), argument_kind(entry), nullptr, first_long_code + static_cast<int>(names.size())});
    }
    names.push_back({});
    words.insert(words.begin(), "");
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (std::string& word : words) {
        argv.push_back(word.data());
    }
    argv.push_back(nullptr);

    std::vector<std::string> others;
    const auto next = [] { return static_cast<std::size_t>(std::max(optind, 1)); };
    optind = 0;
    while (true) {
        const std::size_t current = next();
        const int code =
            getopt_long(static_cast<int>(words.size()), argv.data(), letters.c_str(), names.data(), nullptr);
        if (code == -1) {
            break;
        }
        if (code == 1) {
            others.emplace_back(optarg);
        } else if (code == '?' || code == ':') {
            const Option* misused = find_option(table, optopt);
            if (misused == nullptr) {
                refuse_unknown(words[current], optopt, table);
            }
            throw Error(spelling(*misused, optopt),
                        code == ':' ? " needs a value: " + misused->value : " takes no value");
        } else if (const Option* entry = find_option(table, code)) {
            std::string value = optarg == nullptr ? "" : optarg;
            if (optarg == nullptr && entry->is_value != nullptr && next() > current && next() < words.size() &&
                entry->is_value(words[next()])) {
                value = words[next()];
                ++optind;
            }
            apply(*entry, code, value);
        }
    }
    others.insert(others.end(), words.begin() + static_cast<std::ptrdiff_t>(next()), words.end());
    return others;
}

std::string describe_options(const std::vector<Option>& table) {
    constexpr std::size_t help_column = 32;
    constexpr std::size_t line_width = 100;
    std::string text;
    for (const Option& option : table) {
        std::string line = concat("  ", option.letter == 0 ? "    " : std::string{'-', option.letter, ',', ' '}, "--",
                                  option.name, option.value.empty() ? "" : " ", option.value, ' ');
        bool starts_help = true;
        for (const std::string& word : split(option.help, ' ')) {
            if (starts_help ? line.size() >= help_column : line.size() + word.size() >= line_width) {
                text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
                line.clear();
            }
            line.resize(std::max(line.size(), help_column - 1), ' ');
            line += ' ' + word;
            starts_help = false;
        }
        text += line + '\n';
    }
    return text;
}

}  // namespace fabmark
