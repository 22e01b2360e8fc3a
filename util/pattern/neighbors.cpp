#include "util/pattern/neighbors.hpp"

#include <algorithm>

#include "util/error.hpp"

namespace fabmark {

Neighbors grid_neighbors(int rank, const std::vector<int>& extents, int radius) {
    int stride = 1;
    for (const int extent : extents) {
        if (extent < 2 * radius + 1) {
            throw Error("the ranks form a grid of ", join(extents, " x "), ", but a radius of ", radius, " needs ",
                        2 * radius + 1, " or more on every axis; start more ranks or change -N");
        }
        stride *= extent;
    }
    std::vector<int> within{0};
    for (const int extent : extents) {
        stride /= extent;
        const int coordinate = rank / stride % extent;
        std::vector<int> extended;
        for (const int outer : within) {
            for (int step = -radius; step <= radius; ++step) {
                extended.push_back(outer * extent + (coordinate + step + extent) % extent);
            }
        }
        within = std::move(extended);
    }
    std::erase(within, rank);
    return {within, within};
}

Neighbors graph_neighbors(int rank, int ranks, const PairFile& edges) {
    Neighbors neighbors;
    for (const NumberPair& edge : edges.pairs) {
        const std::uint64_t highest = std::max(edge.first, edge.second);
        if (highest >= static_cast<std::uint64_t>(ranks)) {
            throw Error(edges.where(edge), ": there is no rank ", highest, " in a job of ", ranks, " ranks");
        }
        const auto source = static_cast<int>(edge.first);
        const auto destination = static_cast<int>(edge.second);
        if (source == rank) {
            neighbors.destinations.push_back(destination);
        }
        if (destination == rank) {
            neighbors.sources.push_back(source);
        }
    }
    return neighbors;
}

}  // namespace fabmark
