#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "util/error.hpp"

// The values of options. Each parser throws an Error that says what it expected.
namespace fabmark {

// A whole number as people write it: 4096, 4K, 2GiB, 1.5M, 1e6. Suffixes are powers of 1024.
std::uint64_t parse_number(std::string_view text, std::uint64_t least, std::uint64_t most);

double parse_real(std::string_view text, double least, double most);

// In any case.
template <class Value>
Value parse_word(std::string_view text, const std::vector<std::pair<std::string_view, Value>>& words) {
    std::vector<std::string_view> names;
    for (const auto& word : words) {
        if (word.first == lower(trim(text))) {
            return word.second;
        }
        names.push_back(word.first);
    }
    throw Error("expected one of ", join(names, ", "));
}

// The candidate that `word` is probably a slip for, or an empty string.
std::string nearest_word(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace fabmark
