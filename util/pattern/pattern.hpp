#pragma once

#include <cstdint>
#include <vector>

#include "util/validate/content.hpp"

namespace fabmark {

struct Neighbors {
    std::vector<int> sources;
    std::vector<int> destinations;
};

// One rank's view of the ranks that take part.
struct Group {
    int rank = 0;
    int ranks = 1;
    int root = 0;
    Neighbors neighbors{};
};

// Offsets and counts are in elements. A received block names the sent block that it must equal by source and id.
struct Block {
    std::uint64_t offset;
    std::uint64_t count;
    int source;  // a rank, or all_ranks for the reduction of every rank's block of this id
    std::uint32_t id;
};

// What one rank sends and receives in one operation.
struct Layout {
    std::vector<Block> send;
    std::vector<Block> recv;

    // Where each side starts when the two share one buffer.
    std::uint64_t in_place_send_offset = 0;
    std::uint64_t in_place_recv_offset = 0;

    [[nodiscard]] std::uint64_t send_count() const { return send.empty() ? 0 : send.back().offset + send.back().count; }
    [[nodiscard]] std::uint64_t recv_count() const { return recv.empty() ? 0 : recv.back().offset + recv.back().count; }
};

// What a collective means, whatever library runs it.
struct Pattern {
    // `count` is the elements of one block, unless the pattern says otherwise.
    Layout (*layout)(const Group& group, std::uint64_t count);

    // Bus bandwidth over algorithm bandwidth: the load on a rank's link, as a share of the largest buffer.
    double (*bus_factor)(int ranks);

    bool rooted = false;
    bool reduces = false;
    bool among_neighbors = false;
};

namespace patterns {

extern const Pattern nothing;
extern const Pattern broadcast;
extern const Pattern gather;
extern const Pattern gather_to_all;
extern const Pattern scatter;
extern const Pattern all_to_all;
extern const Pattern reduce;
extern const Pattern reduce_to_all;

// In these two, `count` is the whole input. The first deals out the remainder, and the second leaves it unsent.
extern const Pattern reduce_and_scatter;
extern const Pattern reduce_and_scatter_evenly;

extern const Pattern gather_from_neighbors;
extern const Pattern exchange_with_neighbors;

}  // namespace patterns
}  // namespace fabmark
