#include "c/fabmark/common/layout.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace fabmark::command {

std::vector<std::string> words_in(const std::string& text) {
    std::vector<std::string> words = split(text, ' ');
    std::erase(words, "");
    return words;
}

std::string table_text(const Table& rows, std::string_view alignment, std::string_view indent) {
    std::vector<std::size_t> widths(alignment.size());
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths.at(i) = std::max(widths.at(i), row[i].size());
        }
    }
    std::string text;
    for (const auto& row : rows) {
        std::string line(indent);
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - row[i].size(), ' ');
            line += (alignment[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
        }
        text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
}

std::string hanging(const std::string& label, const std::string& text, std::size_t column) {
    constexpr std::size_t width = 110;
    std::string lines;
    std::string line = label + std::string(column - std::min(column, label.size()), ' ');
    bool is_first = true;
    for (const std::string& word : split(text, ' ')) {
        if (!is_first && line.size() + word.size() >= width) {
            lines += line + '\n';
            line.assign(column, ' ');
            is_first = true;
        }
        line += is_first ? word : ' ' + word;
        is_first = false;
    }
    return lines + line + '\n';
}

std::string size_text(std::uint64_t bytes) {
    const char* unit = " B";
    for (const char* larger : {" KiB", " MiB", " GiB", " TiB"}) {
        if (bytes > 0 && bytes % 1024 == 0) {
            bytes /= 1024;
            unit = larger;
        }
    }
    return std::to_string(bytes) + unit;
}

std::string rate_text(double gb_per_s) {
    return gb_per_s >= 1 ? fixed(gb_per_s, 1) + " GB/s" : fixed(gb_per_s * 1e3, 1) + " MB/s";
}

std::string bits_text(double gbps) { return gbps >= 1 ? concat(gbps, " Gb/s") : concat(gbps * 1e3, " Mb/s"); }

std::string percent_text(double share) { return fixed(100 * share, 0) + '%'; }

std::string shortened(const std::string& text, std::size_t longest) {
    while (longest > 0 && longest < text.size() && (text[longest] & 0xc0) == 0x80) {
        --longest;  // not within a character
    }
    return printable(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

}  // namespace fabmark::command
