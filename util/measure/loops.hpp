#pragma once

#include <algorithm>
#include <cstdint>

#include "util/measure/activity.hpp"
#include "util/measure/case.hpp"
#include "util/measure/clock.hpp"

// The timed loops. Each is a template over its operation, so that nothing else runs between two clock reads.
namespace fabmark {

// Iterations follow each other with no gap, and the clock is read once in each, between `first` and `rest`. In a
// ping-pong that is while the message is in flight, where the read costs nothing.
template <class First, class Rest>
void time_back_to_back(const Batch& batch, First first, Rest rest) {
    for (std::uint64_t i = 0; i < batch.untimed; ++i) {
        first();
        activity().note_progress();
        rest();
    }
    if (batch.seconds.empty()) {
        return;
    }
    const Instant start = now();
    Instant previous = start;
    for (double& sample : batch.seconds) {
        first();
        const Instant stamp = now();
        sample = seconds_between(previous, stamp);
        previous = stamp;
        activity().note_progress();
        rest();
    }
    // The first sample lacks a `rest`, and the last `rest` is in no sample: together they make one iteration.
    batch.seconds.front() += seconds_since(previous);
}

// The same with the clock read between iterations.
template <class Operation>
void time_back_to_back(const Batch& batch, Operation operation) {
    time_back_to_back(batch, operation, [] {});
}

// `before` is not timed.
template <class Before, class Operation>
void time_singly(const Batch& batch, Before before, Operation operation) {
    for (std::uint64_t i = 0; i < batch.untimed; ++i) {
        before();
        operation();
        activity().note_progress();
    }
    for (double& sample : batch.seconds) {
        before();
        const Instant start = now();
        operation();
        sample = seconds_since(start);
        activity().note_progress();
    }
}

// For operations that can be quicker than a clock read. Iterations are timed in groups, which grow until the read no
// longer counts, and each is given its group's mean. `group` carries that size from batch to batch.
template <class Operation>
void time_in_groups(const Batch& batch, std::size_t& group, Operation operation) {
    constexpr double long_enough_s = 10e-6;
    for (std::uint64_t i = 0; i < batch.untimed; ++i) {
        operation();
        activity().note_progress();
    }
    Instant previous = now();
    for (std::span<double> rest = batch.seconds; !rest.empty();) {
        const std::size_t count = batch.time_each ? 1 : std::min(group, rest.size());
        for (std::size_t i = 0; i < count; ++i) {
            operation();
        }
        const Instant stamp = now();
        const double seconds = seconds_between(previous, stamp);
        previous = stamp;
        std::fill_n(rest.begin(), count, seconds / static_cast<double>(count));
        rest = rest.subspan(count);
        group *= seconds < long_enough_s && count == group ? 4 : 1;
        activity().note_progress();
    }
}

}  // namespace fabmark
