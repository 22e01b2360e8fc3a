#include "mpi/collective/barrier_check.hpp"

#include "util/measure/clock.hpp"
#include "util/text.hpp"

namespace fabmark::mpi {

std::optional<Mismatch> check_barrier(World& world, std::uint64_t seed, const std::function<void()>& barrier) {
    constexpr double delay_s = 500e-6;
    constexpr int tag = 1;
    const auto late = static_cast<int>(seed % static_cast<std::uint64_t>(world.size()));
    const int witness = (late + 1) % world.size();
    int has_left = 0;
    world.barrier();
    for (const Instant start = now(); world.rank() == late && has_left == 0 && seconds_since(start) < delay_s;) {
        PMPI_Iprobe(witness, tag, world.control_comm(), &has_left, MPI_STATUS_IGNORE);
    }
    barrier();
    if (world.rank() == witness) {
        PMPI_Send(nullptr, 0, MPI_BYTE, late, tag, world.control_comm());
    } else if (world.rank() == late) {
        PMPI_Recv(nullptr, 0, MPI_BYTE, witness, tag, world.control_comm(), MPI_STATUS_IGNORE);
    }
    if (has_left == 0) {
        return std::nullopt;
    }
    return Mismatch{concat("rank ", witness, " left the barrier before this rank had entered it"), {}};
}

}  // namespace fabmark::mpi
