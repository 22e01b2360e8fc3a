#include "util/topology/core_distance.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <random>

#include "util/measure/clock.hpp"
#include "util/stats/stats.hpp"
#include "util/text.hpp"

namespace fabmark {
namespace {

// Lines differ by their place in the shared cache, so many are timed.
struct alignas(128) Line {
    std::atomic<int> count;
};
using Lines = std::array<Line, 32>;

// The first rank makes the odd counts, and the second the even ones.
double pass_lines(Lines& lines, int rank) {
    constexpr int passes = 100;
    constexpr double patience_s = 0.02;
    const Instant start = now();
    std::vector<double> times_ns;
    for (Line& line : lines) {
        const Instant begun = now();
        for (int turn = rank; turn < passes; turn += 2) {
            for (unsigned spins = 1; line.count.load(std::memory_order_acquire) != turn; ++spins) {
                if (spins % 4096 == 0 && seconds_since(start) > patience_s) {
                    return 0;
                }
            }
            line.count.store(turn + 1, std::memory_order_release);
        }
        times_ns.push_back(seconds_since(begun) * 1e9 / passes);
    }
    return stats::median(times_ns);
}

}  // namespace

double core_to_core_ns(Team& team) {
    if (team.size() < 2 || team.hosts()[0] != team.hosts()[1]) {
        return 0;
    }
    const int rank = team.rank();
    const std::string name = concat("/fabmark-", getpid(), '-', std::random_device{}());
    int file = rank == 0 ? shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600) : -1;
    const bool is_made = file >= 0 && posix_fallocate(file, 0, sizeof(Lines)) == 0;
    const std::string shared_name = team.broadcast(is_made ? name : "", 0);
    file = rank == 1 ? shm_open(shared_name.c_str(), O_RDWR, 0) : file;
    void* memory = mmap(nullptr, sizeof(Lines), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    const bool both_have_it = team.sum(memory == MAP_FAILED ? 0 : 1) == 2;
    if (file >= 0) {
        close(file);
        shm_unlink(name.c_str());
    }
    const double ns = both_have_it && rank < 2 ? pass_lines(*static_cast<Lines*>(memory), rank) : 0;
    if (memory != MAP_FAILED) {
        munmap(memory, sizeof(Lines));
    }
    return ns;
}

}  // namespace fabmark
