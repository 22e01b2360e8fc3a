#pragma once

#include <cstdint>
#include <map>

namespace fabmark {

// Where a curve of bandwidth over size has levelled off at its large end.
struct Plateau {
    double bandwidth = 0;  // the median of its sizes
    std::uint64_t first_bytes = 0;
    std::uint64_t last_bytes = 0;

    // Sizes close together are alike on any curve, so a plateau must span a doubling.
    [[nodiscard]] bool is_reached() const { return first_bytes <= last_bytes / 2; }
};

// The run of sizes, down from the largest, that are within a tenth of its bandwidth. `curve` is not empty.
Plateau plateau_of(const std::map<std::uint64_t, double>& curve);

}  // namespace fabmark
