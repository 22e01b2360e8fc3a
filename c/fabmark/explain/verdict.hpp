#pragma once

#include <cstdint>

#include "c/fabmark/explain/explanation.hpp"

namespace fabmark::command {

// The rate at the large end of a curve.
struct Reached {
    double gb_per_s;
    std::uint64_t bytes;  // the largest size
    bool is_plateau;
};

// Adds the arithmetic, the verdict, and for one that is not healthy the likely causes.
void judge(const Series& series, const StoredRun& run, const Reached& reached, const Hints& hints,
           Explanation& explanation);

}  // namespace fabmark::command
