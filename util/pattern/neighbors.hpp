#pragma once

#include <vector>

#include "util/options/pair_file.hpp"
#include "util/pattern/pattern.hpp"

namespace fabmark {

// All other ranks within `radius` steps on every axis of a periodic grid, by offset, last axis fastest.
Neighbors grid_neighbors(int rank, const std::vector<int>& extents, int radius);

// Each line of `edges` is one directed edge: source, destination.
Neighbors graph_neighbors(int rank, int ranks, const PairFile& edges);

}  // namespace fabmark
