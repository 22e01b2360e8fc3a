#pragma once

#include "c/fabmark/compare/comparison.hpp"

// Which tests of two sets of results are alike, and how their set-ups differ.
namespace fabmark::command {

using SeriesPair = std::pair<const Series*, const Series*>;

// Adds to `comparison` what has no partner, and what a log leaves unknown.
std::vector<SeriesPair> match_series(const Results& before, const Results& after, Comparison& comparison);

// Adds the differences, and a caution for a side whose own launches differ.
void compare_setups(const Results& before, const Results& after, Comparison& comparison);

}  // namespace fabmark::command
