#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/options/pair_file.hpp"

namespace fabmark {

// Which elements of a message are sent: all of them, or those that a derived type (-D) picks.
struct Shape {
    enum class Kind : std::uint8_t { plain, contiguous, vector, indexed };

    Kind kind = Kind::plain;
    std::uint64_t stride = 0;  // vector
    std::uint64_t block = 0;   // vector
    PairFile runs{};           // indexed: displacement, length

    // In elements, for a message of `count`: the room that it takes in a buffer, and how much of it is sent.
    // The room ends with the last block, as in MPI: with a gap behind it, a library would pack even a single block.
    [[nodiscard]] std::uint64_t extent(std::uint64_t count) const;
    [[nodiscard]] std::uint64_t sent(std::uint64_t count) const;

    // A flag for each byte of the stretch that repeats. Empty if the whole extent is sent.
    [[nodiscard]] std::vector<std::uint8_t> sent_flags(std::uint64_t count, std::uint64_t element_bytes) const;

    // Throws, naming the line, if an indexed run lies outside a buffer of `count` elements.
    void require_fit(std::uint64_t count) const;

    // Equal for equal shapes, whatever their files are called.
    [[nodiscard]] std::string description() const;
};

// Reads "cont", "vect:STRIDE:BLOCK" or "indx:FILE".
Shape parse_shape(const std::string& text);

}  // namespace fabmark
