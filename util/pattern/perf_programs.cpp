#include "util/pattern/perf_programs.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "util/error.hpp"
#include "util/limits.hpp"

namespace fabmark::perf {
namespace {

constexpr std::uint64_t block_alignment_bytes = 16;

std::uint64_t aligned(std::uint64_t bytes) { return bytes / block_alignment_bytes * block_alignment_bytes; }

// The next and the previous rank on each axis of a periodic grid, last axis fastest.
Neighbors axis_neighbors(int rank, int ranks, const std::vector<int>& extents) {
    if (std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies{}) != ranks) {
        throw Error("--grid ", join(extents, "x"), " does not hold the ", counted(static_cast<unsigned>(ranks), "rank"),
                    " of a communicator");
    }
    std::set<int> others;
    int stride = ranks;
    for (const int extent : extents) {
        stride /= extent;
        const int coordinate = rank / stride % extent;
        for (const int step : {1, extent - 1}) {
            others.insert(rank + ((coordinate + step) % extent - coordinate) * stride);
        }
    }
    others.erase(rank);
    const std::vector<int> list(others.begin(), others.end());
    return {list, list};
}

Neighbors neighbors_of(Kind kind, const Options& options, int rank, int ranks) {
    switch (kind) {
        case Kind::sendrecv:
            return {{(rank + ranks - 1) % ranks}, {(rank + 1) % ranks}};
        case Kind::bisection:
            return {{(rank + ranks / 2) % ranks}, {(rank + ranks / 2) % ranks}};
        case Kind::neighbor_exchange:
            return axis_neighbors(rank, ranks, options.grid.empty() ? std::vector{ranks} : options.grid);
        default:
            return {};
    }
}

// Into how many blocks a size is divided. Empty where it is one buffer, with no rounding to 16 bytes.
std::optional<std::uint64_t> blocks_in_size(Kind kind, const Group& group) {
    switch (kind) {
        case Kind::all_reduce:
        case Kind::reduce:
        case Kind::broadcast:
        case Kind::sendrecv:
        case Kind::bisection:
            return std::nullopt;
        case Kind::neighbor_exchange:
            return group.neighbors.destinations.size();
        default:
            return group.ranks;
    }
}

}  // namespace

const std::vector<Program>& programs() {
    static const std::vector<Program> all{
        {"all_reduce", Kind::all_reduce, patterns::reduce_to_all},
        {"all_gather", Kind::all_gather, patterns::gather_to_all},
        {"alltoall", Kind::alltoall, patterns::all_to_all},
        {"alltoallv", Kind::alltoallv, patterns::all_to_all},
        {"broadcast", Kind::broadcast, patterns::broadcast},
        {"gather", Kind::gather, patterns::gather},
        {"hypercube", Kind::hypercube, patterns::gather_to_all},
        {"reduce", Kind::reduce, patterns::reduce},
        {"reduce_scatter", Kind::reduce_scatter, patterns::reduce_and_scatter_evenly},
        {"scatter", Kind::scatter, patterns::scatter},
        {"sendrecv", Kind::sendrecv, patterns::exchange_with_neighbors},
        {"bisection", Kind::bisection, patterns::exchange_with_neighbors},
        {"neighbor_exchange", Kind::neighbor_exchange, patterns::exchange_with_neighbors},
    };
    return all;
}

const Program* find_program(const std::string& name) {
    const auto found = std::find_if(programs().begin(), programs().end(), [&](const Program& program) {
        return name == concat(program.name, "_perf") || name == concat(program.name, "_perf_mpi");
    });
    return found == programs().end() ? nullptr : &*found;
}

Workload::Workload(const Program& program, const Options& options, const Traffic& traffic, int rank, int ranks)
    : program_(program), traffic_(traffic), group_{rank, ranks, 0, neighbors_of(program.kind, options, rank, ranks)} {
    if (program.kind == Kind::hypercube && !std::has_single_bit(static_cast<unsigned>(ranks))) {
        throw Error("nRanks ", ranks, " is not a power of 2, which a hypercube needs");
    }
    if (program.kind == Kind::bisection && ranks % 2 != 0) {
        throw Error("a bisection needs an even number of ranks, and the communicator has ", ranks);
    }
    if (program.pattern.rooted && options.root >= ranks) {
        throw Error("the root is rank ", options.root, ", but the communicator has only ranks 0 to ", ranks - 1);
    }
    if (!traffic.matrix.empty()) {
        require_matrix_fits(options);
    }
}

void Workload::require_matrix_fits(const Options& options) const {
    if (std::ssize(traffic_.matrix) < group_.ranks) {
        throw Error(quote(traffic_.matrix_path), " has ", counted(traffic_.matrix.size(), "row"),
                    ", and the communicator has ", group_.ranks, " ranks");
    }
    const std::uint64_t needed = largest_uneven_total(0);
    if (options.min_bytes != options.max_bytes || options.max_bytes < needed) {
        throw Error("with the matrix ", quote(traffic_.matrix_path), " a rank sends or receives up to ", needed,
                    " bytes; set -b and -e to one size that is at least that");
    }
}

Load Workload::load(DataType type, std::uint64_t requested_bytes, int root) const {
    const std::uint64_t element_bytes = size_of(type);
    const auto blocks = blocks_in_size(program_.kind, group_);
    const std::uint64_t count = (!blocks        ? requested_bytes
                                 : *blocks == 0 ? 0
                                                : aligned(requested_bytes / *blocks)) /
                                element_bytes;
    if (program_.kind == Kind::alltoallv) {
        return uneven_load(type, count);
    }
    Group group = group_;
    group.root = root;
    const std::uint64_t whole_count = count * blocks.value_or(1);
    Load load{program_.pattern.layout(group, program_.kind == Kind::reduce_scatter ? whole_count : count), count,
              whole_count * element_bytes, whole_count * element_bytes, program_.pattern.bus_factor(group.ranks)};
    if (program_.kind == Kind::hypercube) {
        load.algorithm_bytes -= count * element_bytes;
        load.bus_factor = 1;
    }
    return load;
}

Load Workload::uneven_load(DataType type, std::uint64_t block_count) const {
    const std::uint64_t total_bytes = block_count * size_of(type) * static_cast<std::uint64_t>(group_.ranks);
    const std::uint64_t largest = largest_uneven_total(total_bytes);
    Load load{
        {}, traffic_.matrix.empty() ? block_count : 0, largest, largest, program_.pattern.bus_factor(group_.ranks)};
    Layout& layout = load.layout;
    for (int peer = 0; peer < group_.ranks; ++peer) {
        if (const std::uint64_t count = uneven_bytes(group_.rank, peer, total_bytes) / size_of(type); count > 0) {
            layout.send.push_back({layout.send_count(), count, group_.rank, static_cast<std::uint32_t>(peer)});
        }
        if (const std::uint64_t count = uneven_bytes(peer, group_.rank, total_bytes) / size_of(type); count > 0) {
            layout.recv.push_back({layout.recv_count(), count, peer, static_cast<std::uint32_t>(group_.rank)});
        }
    }
    return load;
}

std::uint64_t Workload::uneven_bytes(int from, int to, std::uint64_t total_bytes) const {
    if (!traffic_.matrix.empty()) {
        // Past the limit a cell can fit no size, and need only not overflow.
        const double cell = traffic_.matrix[static_cast<std::size_t>(from)][static_cast<std::size_t>(to)];
        return aligned(static_cast<std::uint64_t>(std::min(cell, 2.0 * limits::message_bytes)));
    }
    if (group_.ranks == 1) {
        return total_bytes;
    }
    const double ranks = group_.ranks;
    const double distance = (to - from + group_.ranks) % group_.ranks;
    const auto total = static_cast<double>(total_bytes);
    return aligned(static_cast<std::uint64_t>((1 - traffic_.spread) * total / ranks +
                                              traffic_.spread * distance * total / (ranks * (ranks - 1) / 2)));
}

std::uint64_t Workload::largest_uneven_total(std::uint64_t total_bytes) const {
    // Without a matrix, all ranks have the same totals.
    const int unlike_ranks = traffic_.matrix.empty() ? 1 : group_.ranks;
    std::uint64_t largest = 0;
    for (int rank = 0; rank < unlike_ranks; ++rank) {
        std::uint64_t sent = 0;
        std::uint64_t received = 0;
        for (int peer = 0; peer < group_.ranks; ++peer) {
            sent += uneven_bytes(rank, peer, total_bytes);
            received += uneven_bytes(peer, rank, total_bytes);
        }
        largest = std::max({largest, sent, received});
    }
    return largest;
}

}  // namespace fabmark::perf
