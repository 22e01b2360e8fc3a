#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/options/perf_options.hpp"
#include "util/options/perf_variables.hpp"
#include "util/pattern/pattern.hpp"

// What a size means in each *_perf program, and what each rank sends and receives at it.
namespace fabmark::perf {

enum class Kind : std::uint8_t {
    all_reduce,
    all_gather,
    alltoall,
    alltoallv,
    broadcast,
    gather,
    hypercube,
    reduce,
    reduce_scatter,
    scatter,
    sendrecv,
    bisection,
    neighbor_exchange,
};

struct Program {
    const char* name;  // without "_perf"
    Kind kind;
    const Pattern& pattern;

    [[nodiscard]] bool shows_reduction() const {
        return pattern.reduces || kind == Kind::sendrecv || kind == Kind::bisection;
    }

    // NCCL gives no result for an exchange whose two buffers overlap.
    [[nodiscard]] bool runs_in_place() const { return &pattern != &patterns::all_to_all && !pattern.among_neighbors; }
};

const std::vector<Program>& programs();

// For a name such as all_reduce_perf or all_reduce_perf_mpi. Null for any other.
const Program* find_program(const std::string& name);

// One rank's part at one size. All but the layout is the same on each rank.
struct Load {
    Layout layout;
    std::uint64_t count = 0;  // the count column: the elements that NCCL's call is given
    std::uint64_t bytes = 0;  // the size column, which no buffer exceeds
    std::uint64_t algorithm_bytes = 0;
    double bus_factor = 1;
};

// One program on one rank of a communicator.
class Workload {
  public:
    // Throws if the program cannot run on this many ranks, or with these options.
    Workload(const Program& program, const Options& options, const Traffic& traffic, int rank, int ranks);

    [[nodiscard]] Load load(DataType type, std::uint64_t requested_bytes, int root) const;

  private:
    [[nodiscard]] Load uneven_load(DataType type, std::uint64_t block_count) const;
    [[nodiscard]] std::uint64_t uneven_bytes(int from, int to, std::uint64_t total_bytes) const;
    [[nodiscard]] std::uint64_t largest_uneven_total(std::uint64_t total_bytes) const;
    void require_matrix_fits(const Options& options) const;

    const Program& program_;
    const Traffic& traffic_;
    Group group_;
};

}  // namespace fabmark::perf
