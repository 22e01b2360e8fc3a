#include "c/fabmark/common/command.hpp"

#include "util/error.hpp"
#include "util/output.hpp"

namespace fabmark::command {

std::optional<Words> parse_or_help(const Words& words, std::vector<Option> table, const std::string& usage) {
    bool wants_help = false;
    table.push_back({'h', "help", "", "Print this help", [&](Text) { wants_help = true; }});
    Words others = parse_command_line(words, table);
    if (wants_help) {
        print(concat("Usage: fabmark ", usage, "\n\nOptions:\n", describe_options(table)));
        return std::nullopt;
    }
    return others;
}

int run_guarded(const std::string& name, const std::function<int()>& body) {
    try {
        return body();
    } catch (const std::exception& error) {
        print_error(concat(name, ": ", error.what(), '\n'));
        return status::unable;
    }
}

}  // namespace fabmark::command
