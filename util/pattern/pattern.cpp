#include "util/pattern/pattern.hpp"

#include <numeric>

namespace fabmark::patterns {
namespace {

using Blocks = std::vector<Block>;

std::uint32_t id_for(int destination) { return static_cast<std::uint32_t>(destination); }

std::vector<int> everyone(const Group& group) {
    std::vector<int> ranks(static_cast<std::size_t>(group.ranks));
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
}

Blocks one_block(int source, std::uint64_t count, std::uint32_t id = 0) { return {{0, count, source, id}}; }

Blocks block_from_each(const std::vector<int>& sources, std::uint64_t count, std::uint32_t id = 0) {
    Blocks blocks;
    for (const int source : sources) {
        blocks.push_back({blocks.size() * count, count, source, id});
    }
    return blocks;
}

// The first `longer` blocks have one element more.
Blocks block_for_each(const std::vector<int>& destinations, int source, std::uint64_t count, std::uint64_t longer = 0) {
    Blocks blocks;
    std::uint64_t offset = 0;
    for (const int destination : destinations) {
        blocks.push_back({offset, count + (blocks.size() < longer ? 1 : 0), source, id_for(destination)});
        offset += blocks.back().count;
    }
    return blocks;
}

Blocks at_root(const Group& group, Blocks blocks) { return group.rank == group.root ? std::move(blocks) : Blocks{}; }

std::uint64_t own_offset(const Group& group, std::uint64_t count) {
    return static_cast<std::uint64_t>(group.rank) * count;
}

Layout scattered_reduction(const Group& group, std::uint64_t count, bool deal_remainder) {
    const auto ranks = static_cast<std::uint64_t>(group.ranks);
    Blocks send = block_for_each(everyone(group), group.rank, count / ranks, deal_remainder ? count % ranks : 0);
    const Block own = send[static_cast<std::size_t>(group.rank)];
    return {
        .send = std::move(send), .recv = one_block(all_ranks, own.count, own.id), .in_place_recv_offset = own.offset};
}

double whole(int /*ranks*/) { return 1; }
double all_but_own_block(int ranks) { return (ranks - 1.0) / ranks; }

}  // namespace

constinit const Pattern nothing{
    .layout = [](const Group&, std::uint64_t) { return Layout{}; },
    .bus_factor = whole,
};

constinit const Pattern broadcast{
    .layout =
        [](const Group& g, std::uint64_t count) {
            return Layout{.send = at_root(g, one_block(g.rank, count)), .recv = one_block(g.root, count)};
        },
    .bus_factor = whole,
    .rooted = true,
};

constinit const Pattern gather{
    .layout =
        [](const Group& g, std::uint64_t count) {
            return Layout{.send = one_block(g.rank, count),
                          .recv = at_root(g, block_from_each(everyone(g), count)),
                          .in_place_send_offset = own_offset(g, count)};
        },
    .bus_factor = all_but_own_block,
    .rooted = true,
};

constinit const Pattern gather_to_all{
    .layout =
        [](const Group& g, std::uint64_t count) {
            return Layout{.send = one_block(g.rank, count),
                          .recv = block_from_each(everyone(g), count),
                          .in_place_send_offset = own_offset(g, count)};
        },
    .bus_factor = all_but_own_block,
};

constinit const Pattern scatter{
    .layout =
        [](const Group& g, std::uint64_t count) {
            return Layout{.send = at_root(g, block_for_each(everyone(g), g.rank, count)),
                          .recv = one_block(g.root, count, id_for(g.rank)),
                          .in_place_recv_offset = own_offset(g, count)};
        },
    .bus_factor = all_but_own_block,
    .rooted = true,
};

constinit const Pattern all_to_all{
    .layout =
        [](const Group& g, std::uint64_t count) {
            return Layout{.send = block_for_each(everyone(g), g.rank, count),
                          .recv = block_from_each(everyone(g), count, id_for(g.rank))};
        },
    .bus_factor = all_but_own_block,
};

constinit const Pattern reduce{
    .layout =
        [](const Group& g, std::uint64_t count) {
            return Layout{.send = one_block(g.rank, count), .recv = at_root(g, one_block(all_ranks, count))};
        },
    .bus_factor = whole,
    .rooted = true,
    .reduces = true,
};

constinit const Pattern reduce_to_all{
    .layout =
        [](const Group& g, std::uint64_t count) {
            return Layout{.send = one_block(g.rank, count), .recv = one_block(all_ranks, count)};
        },
    .bus_factor = [](int ranks) { return 2 * all_but_own_block(ranks); },
    .reduces = true,
};

constinit const Pattern reduce_and_scatter{
    .layout = [](const Group& g, std::uint64_t count) { return scattered_reduction(g, count, true); },
    .bus_factor = all_but_own_block,
    .reduces = true,
};

constinit const Pattern reduce_and_scatter_evenly{
    .layout = [](const Group& g, std::uint64_t count) { return scattered_reduction(g, count, false); },
    .bus_factor = all_but_own_block,
    .reduces = true,
};

constinit const Pattern gather_from_neighbors{
    .layout =
        [](const Group& g, std::uint64_t count) {
            return Layout{.send = one_block(g.rank, count), .recv = block_from_each(g.neighbors.sources, count)};
        },
    .bus_factor = whole,
    .among_neighbors = true,
};

constinit const Pattern exchange_with_neighbors{
    .layout =
        [](const Group& g, std::uint64_t count) {
            return Layout{.send = block_for_each(g.neighbors.destinations, g.rank, count),
                          .recv = block_from_each(g.neighbors.sources, count, id_for(g.rank))};
        },
    .bus_factor = whole,
    .among_neighbors = true,
};

}  // namespace fabmark::patterns
