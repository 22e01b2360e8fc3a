#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fabmark {

// Neither number exceeds INT_MAX.
struct NumberPair {
    std::uint64_t first;
    std::uint64_t second;
    std::uint64_t line;
};

// An index or adjacency file: two whole numbers a line, and comments from '#'.
struct PairFile {
    std::string path;
    std::vector<NumberPair> pairs;

    // "'edges.txt', line 3".
    [[nodiscard]] std::string where(const NumberPair& pair) const;

    // Equal for equal pairs, whatever the file is called and however it was saved.
    [[nodiscard]] std::string digest() const;
};

// Throws, naming the line, at anything else, and if there is no pair.
PairFile parse_pairs(std::string_view text, const std::string& path);
PairFile read_pair_file(const std::string& path);

}  // namespace fabmark
