#include "c/manual/help.hpp"

#include <algorithm>

#include "config.h"
#include "util/error.hpp"

namespace fabmark::manual {
namespace {

using Text = const std::string&;

std::string replaced(Text text, char letter, const char* by) { return join(split(text, letter), by); }

// A line of roff that prints `text` as it is, so that options and quotes can be searched for and copied.
std::string roff(Text text) {
    std::string line = replaced(replaced(text, '\\', "\\e"), '-', "\\-");
    line = replaced(replaced(replaced(line, '\'', "\\(aq"), '`', "\\(ga"), '~', "\\(ti");
    return line.starts_with('.') ? "\\&" + line : line;
}

std::string bold(Text text) { return "\\fB" + roff(text) + "\\fR"; }

std::string roff_term(Text term) {
    auto [spellings, value] = read_option(term);
    if (spellings.empty()) {
        return bold(term);
    }
    std::transform(spellings.begin(), spellings.end(), spellings.begin(), bold);
    return join(spellings, ", ") + (value.empty() ? "" : " \\fI" + roff(value) + "\\fR");
}

std::string assignment(const char* array, Text key, Text value) {
    const auto quoted = [](Text text) { return '\'' + replaced(text, '\'', "'\\''") + '\''; };
    return concat("_fabmark_", array, '[', quoted(key), "]=", quoted(value), '\n');
}

void read_line(Text line, std::string& section, bool& continues, std::vector<Entry>& entries) {
    constexpr std::size_t deepest_term = 6;  // that of an option without a letter
    const std::size_t indent = line.find_first_not_of(' ');
    const std::string words(trim(line));
    if (words.empty()) {
        continues = false;
    } else if (!continues && indent == 0 && words.ends_with(':')) {
        section = words.substr(0, words.size() - 1);
    } else if (continues && (indent > deepest_term || (indent == 0 && entries.back().term.empty()))) {
        entries.back().text += (entries.back().text.empty() ? "" : " ") + words;
    } else {
        const bool follows_list = indent == 0 && !entries.empty() && !entries.back().term.empty();
        section = follows_list && entries.back().section == section ? "Notes" : section;
        const std::size_t gap = indent == 0 ? 0 : std::min(words.find("  "), words.size());
        entries.push_back({section, words.substr(0, gap), std::string(trim(words.substr(gap)))});
        continues = true;
    }
}

}  // namespace

Help read_help(Text command, Text text) {
    const std::vector<std::string> lines = split(text, '\n');
    const std::vector<std::string> usage = split(lines[0], ' ');
    // The usage line may have another name of the same program.
    const std::size_t before_arguments = 1 + split(command, ' ').size();
    if (usage.size() < before_arguments || lower(usage[0]) != "usage:") {
        throw Error("the help of ", command, " does not start with its usage: ", quote(lines[0]));
    }
    Help help{command, join(std::vector(usage.begin() + static_cast<long>(before_arguments), usage.end()), " ")};
    std::string section;
    bool continues = false;
    std::for_each(lines.begin() + 1, lines.end(),
                  [&](Text line) { read_line(line, section, continues, help.entries); });
    if (help.entries.empty() || !help.entries[0].term.empty()) {
        throw Error("the help of ", command, " must say what it does, after its usage");
    }
    const std::string first = help.entries[0].text + ' ';
    help.summary = trim(first.substr(0, first.find(". ")));
    return help;
}

OptionTerm read_option(Text term) {
    OptionTerm option;
    std::string_view rest = term;
    while (rest.starts_with('-')) {
        const std::size_t end = std::min(rest.find_first_of(", "), rest.size());
        option.spellings.emplace_back(rest.substr(0, end));
        const bool has_more = rest.substr(end).starts_with(',');
        rest = trim(rest.substr(end + (has_more ? 1 : 0)));
        if (!has_more) {
            option.value = rest;
            break;
        }
    }
    return option;
}

std::string page_name(const Help& help) { return replaced(help.command, ' ', "-"); }

std::string man_page(const Help& help, Text see_also) {
    std::string page = concat(".TH ", roff(upper(page_name(help))), " 1 \"\" \"" PACKAGE_STRING "\"\n.nh\n.ad l\n",
                              ".SH NAME\n", roff(page_name(help) + " - " + help.summary), "\n.SH SYNOPSIS\n",
                              bold(help.command), roff(' ' + help.arguments), '\n');
    const std::string* section = nullptr;
    for (const Entry& entry : help.entries) {
        const bool starts_section = section == nullptr || *section != entry.section;
        section = &entry.section;
        page += starts_section ? ".SH " + (section->empty() ? "DESCRIPTION" : roff(upper(*section))) + '\n' : "";
        page += !entry.term.empty() ? ".TP\n" + roff_term(entry.term) + '\n' : starts_section ? "" : ".PP\n";
        page += roff(entry.text) + '\n';
    }
    return concat(page, ".SH SEE ALSO\n", roff(see_also), '\n');
}

std::string completion_entries(const Help& help, const std::vector<std::string>& benchmarks) {
    const auto takes = [&](const char* name) { return contains(help.arguments, name); };
    std::vector<std::string> words = takes("NAME...") || takes("SUITE...") ? benchmarks : std::vector<std::string>{};
    if (takes("SENDER")) {
        words.insert(words.end(), {"H", "D", "M", "MD", "MH"});
    }
    std::vector<std::string> options;
    for (const Entry& entry : help.entries) {
        const auto [spellings, value] = read_option(entry.term);
        const bool needs_value = !value.empty() && !(value.starts_with('[') && value.ends_with(']'));
        for (Text spelling : spellings) {
            options.push_back(needs_value ? spelling + '=' + replaced(value, ' ', "_") : spelling);
        }
        if (entry.section == "Commands" && !entry.term.empty()) {
            words.push_back(split(entry.term, ' ')[0]);
        }
    }
    return concat(assignment("options", help.command, join(options, " ")),
                  assignment("words", help.command, join(words, " ")),
                  assignment("arguments", help.command, help.arguments));
}

}  // namespace fabmark::manual
