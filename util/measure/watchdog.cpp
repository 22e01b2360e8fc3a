#include "util/measure/watchdog.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>

#include "util/measure/activity.hpp"
#include "util/output.hpp"
#include "util/text.hpp"

namespace fabmark {
namespace {

void watch(const std::stop_token& stop, double limit_s, int exit_status) {
    const double tick_s = std::clamp(limit_s / 10, 0.01, 1.0);
    std::mutex mutex;
    std::condition_variable_any never_notified;
    std::unique_lock lock(mutex);
    // Counted in ticks, so that a job which the scheduler suspends does not trip when it resumes.
    double idle_s = 0;
    while (!never_notified.wait_for(lock, stop, std::chrono::duration<double>(tick_s),
                                    [&] { return stop.stop_requested(); })) {
        idle_s = activity().take_progress() ? 0 : idle_s + tick_s;
        if (idle_s >= limit_s + activity().allowance_s()) {
            print_error(activity().report(concat("made no progress for ", fixed(idle_s, 1), " s")) +
                        "; --watchdog sets the limit\n");
            std::_Exit(exit_status);
        }
    }
}

}  // namespace

Watchdog::Watchdog(double limit_s, int exit_status) {
    if (limit_s > 0) {
        thread_ = std::jthread(watch, limit_s, exit_status);
    }
}

}  // namespace fabmark
