#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "util/measure/activity.hpp"
#include "util/measure/case.hpp"
#include "util/measure/clock.hpp"
#include "util/memory/accelerator.hpp"
#include "util/options/options.hpp"

namespace fabmark {

// The computation that an overlap test tries to hide communication behind.
class BusyLoop {
  public:
    // `gpu` may be null if the options keep the loop on the CPU.
    BusyLoop(const Options& options, Accelerator* gpu);

    void run(double seconds);

    [[nodiscard]] std::uint64_t test_calls() const { return test_calls_; }

  private:
    BusyTarget target_;
    std::uint64_t test_calls_;
    Accelerator* gpu_;
    std::uint64_t array_bytes_;
    Buffer array_;
};

// The median of the latest values, so that one stall does not lengthen the busy loops after it.
class RecentMedian {
  public:
    double add(double value);

  private:
    std::array<double, 15> values_{};
    std::size_t added_ = 0;
};

// Each iteration runs the operation twice, alone and around a busy loop that lasts as long as it does alone, so that
// both meet the same state of the machine. `operation` has before(is_first_pass), which is not timed, post(), test()
// and wait().
template <class Operation>
void time_overlap(const Batch& batch, BusyLoop& busy, RecentMedian& pure_s, Operation& operation) {
    const std::uint64_t tests = busy.test_calls();
    for (std::uint64_t i = 0; i < batch.untimed + batch.seconds.size(); ++i) {
        Phases phases;
        operation.before(true);
        Instant stamp = now();
        const auto lap = [&] {
            const Instant start = std::exchange(stamp, now());
            return seconds_between(start, stamp);
        };
        operation.post();
        operation.wait();
        phases.pure = lap();
        const double slice_s = pure_s.add(phases.pure) / static_cast<double>(std::max<std::uint64_t>(tests, 1));

        operation.before(false);
        lap();
        operation.post();
        phases.post = lap();
        for (std::uint64_t slice = 0; slice == 0 || slice < tests; ++slice) {
            busy.run(slice_s);
            phases.compute += lap();
            if (tests > 0) {
                operation.test();
                phases.test += lap();
            }
        }
        operation.wait();
        phases.wait = lap();

        if (i >= batch.untimed) {
            batch.seconds[i - batch.untimed] = phases.post + phases.compute + phases.test + phases.wait;
            batch.phases[i - batch.untimed] = phases;
        }
        activity().note_progress();
    }
}

}  // namespace fabmark
