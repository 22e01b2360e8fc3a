#include "util/options/pair_file.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <optional>

#include "util/error.hpp"
#include "util/options/text_file.hpp"
#include "util/validate/generators.hpp"

namespace fabmark {
namespace {

// Spreadsheets add the semicolons, the quotes and the empty cells.
constexpr std::string_view separators = " \t,;\"";

void skip_separators(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
}

// NumPy writes 2 as 2.000000e+00. But 2.000 is two thousand in much of the world, so it is refused.
std::optional<std::uint64_t> take_number(std::string_view& text) {
    const std::string_view word = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(word.size());
    skip_separators(text);
    double value = -1;
    const bool is_number =
        std::from_chars(word.data(), word.data() + word.size(), value).ptr == word.data() + word.size();
    if (!is_number || word.ends_with(".000") || value != std::floor(value) || value < 0 || value > INT_MAX) {
        return std::nullopt;
    }
    return static_cast<std::uint64_t>(value);
}

// A spreadsheet's error in the first cell looks like a comment.
std::string_view without_comment(std::string_view line) {
    for (const char* error : {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NAME?", "#NULL!"}) {
        if (line.starts_with(error)) {
            return line;
        }
    }
    return line.substr(0, line.find('#'));
}

}  // namespace

std::string PairFile::where(const NumberPair& pair) const { return concat(quote(path), ", line ", pair.line); }

std::string PairFile::digest() const {
    std::uint32_t hash = 0;
    for (const NumberPair& pair : pairs) {
        hash = generators::hash(generators::hash(hash, static_cast<std::uint32_t>(pair.first)),
                                static_cast<std::uint32_t>(pair.second));
    }
    return concat(pairs.size(), ':', std::hex, hash);
}

PairFile parse_pairs(std::string_view text, const std::string& path) {
    PairFile file{path, {}};
    for (std::uint64_t number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        std::string_view rest = without_comment(line);
        skip_separators(rest);
        if (rest.empty()) {
            continue;
        }
        const auto first = take_number(rest);
        const auto second = take_number(rest);
        if (!first || !second || !rest.empty()) {
            throw Error(file.where({0, 0, number}), ": expected two whole numbers from 0 to ", INT_MAX,
                        " or a comment that starts with #, not ", quote(line));
        }
        file.pairs.push_back({*first, *second, number});
    }
    if (file.pairs.empty()) {
        throw Error(quote(path), " has no line with two numbers");
    }
    return file;
}

PairFile read_pair_file(const std::string& path) { return parse_pairs(read_text_file(path), path); }

}  // namespace fabmark
