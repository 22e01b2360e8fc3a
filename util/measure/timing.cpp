#include "util/measure/timing.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "util/measure/activity.hpp"
#include "util/measure/clock.hpp"
#include "util/stats/stats.hpp"

namespace fabmark {
namespace {

// Launches differ by far more than this, so a smaller error within one launch buys nothing.
constexpr double good_relative_error = 0.02;

// Shorter runs would miss what recurs with the timer tick or the wrapping of a library's queues.
constexpr double least_timed_s = 1e-3;
constexpr double least_warmup_s = 0.3e-3;

// Where an iteration is long enough to overflow a core's own cache, the shared cache takes tens of iterations to
// settle, too slowly to show from one batch to the next.
constexpr double cache_sized_s = 30e-6;
constexpr double cache_settling_s = 5e-3;

constexpr double longest_batch_s = 0.5;

// How a batch starts can show for several iterations, so even slow ones run this many in a row.
constexpr double fewest_in_a_row = 16;

// Runs batches, and keeps what all ranks agree on.
class Runner {
  public:
    Runner(Team& team, Case& timed_case, bool time_each)
        : team_(team), case_(timed_case), work_(timed_case.work()), time_each_(time_each) {}

    // Splits a long run, so that ranks which only wait also see progress.
    void run(std::uint64_t untimed, std::uint64_t timed, Samples& samples) {
        samples.slowest_s.reserve(samples.slowest_s.size() + timed);
        samples.own_phases.reserve(work_.overlaps ? samples.own_phases.size() + timed : 0);
        while (untimed + timed > 0) {
            const auto most = static_cast<std::uint64_t>(std::clamp(longest_batch_s / pace_s_, fewest_in_a_row, 1e6));
            // Some warm-up stays for the batch with the first timed iteration: ranks never leave a barrier together.
            const std::uint64_t lead = untimed < most ? untimed : std::min(most, untimed - 1);
            const std::uint64_t count = lead == untimed ? std::min(timed, most - lead) : 0;
            run_batch(lead + lead_in(), count, samples);
            untimed -= lead;
            timed -= count;
        }
    }

    [[nodiscard]] double pace_s() const { return pace_s_; }
    void count_with(Counters* counters) { counters_ = counters; }
    void lead_in_each_batch() { leads_in_ = true; }

  private:
    // The first iteration after a pause is unlike the rest: the ranks start a little apart, queues are empty, and a
    // shaped link has saved up a burst.
    [[nodiscard]] std::uint64_t lead_in() const { return leads_in_ ? (pace_s_ < 100e-6 ? 2 : 1) : 0; }

    void run_batch(std::uint64_t untimed, std::uint64_t timed, Samples& samples) {
        const auto iterations = static_cast<double>(untimed + timed);
        samples.warmup += untimed;
        std::vector<double> seconds(timed + 1);
        const std::span<double> own(seconds.data(), timed);
        samples.own_phases.resize(work_.overlaps ? samples.own_phases.size() + timed : 0);
        team_.barrier();
        const Instant start = now();
        run_case({untimed, own, std::span(samples.own_phases).last(work_.overlaps ? timed : 0), time_each_});
        seconds.back() = seconds_since(start) / iterations;
        for (double& sample : own) {
            sample = work_.holds_clock ? std::max(sample - work_.overhead_s, 0.0) : 0;
            samples.own_total_s += sample;
        }
        team_.combine(seconds, Team::Combine::max);
        samples.slowest_s.insert(samples.slowest_s.end(), own.begin(), own.end());
        pace_s_ = seconds.back();
        activity().set_allowance_s(fewest_in_a_row * pace_s_);
    }

    // Counters are read round a batch, never in its loop, so with them its untimed iterations run apart.
    void run_case(Batch batch) {
        if (counters_ == nullptr || batch.seconds.empty()) {
            return case_.run(batch);
        }
        case_.run({.untimed = std::exchange(batch.untimed, 0)});
        counters_->resume();
        case_.run(batch);
        counters_->pause();
    }

    Team& team_;
    Case& case_;
    Work work_;
    bool time_each_;
    bool leads_in_ = false;
    Counters* counters_ = nullptr;
    double pace_s_ = 0.005;  // an iteration's wall time; a guess until the first batch has run
};

double total(const std::vector<double>& seconds) { return std::reduce(seconds.begin(), seconds.end()); }

// Returns the iterations that it ran.
std::uint64_t warm_until_steady(Runner& runner, Counts usual) {
    constexpr double still_improving = 0.9;
    std::uint64_t done = 0;
    double spent_s = 0;
    double best_s = 0;
    for (std::uint64_t count = std::max<std::uint64_t>(usual.warmup / 4, 1);;) {
        Samples batch;
        runner.run(0, count, batch);
        done += count;
        spent_s += total(batch.slowest_s);
        const double typical_s = stats::median(batch.slowest_s);
        const bool improved = done == count || typical_s < still_improving * best_s;
        best_s = done == count ? typical_s : std::min(best_s, typical_s);
        const bool is_brief = spent_s < least_warmup_s && done < usual.timed / 5;
        // Where OMB runs many iterations, its mean holds little of the settling, so ours must not either.
        const double settling_s = (done < usual.timed / 8 ? 5 : 1) * cache_settling_s;
        const bool may_fill_caches = typical_s > cache_sized_s && spent_s < settling_s && done < usual.timed / 3;
        // An iteration that outlasts the settling needs no more warm-up than OMB gives it, of which the
        // lead-in is one, and two at a time show whether it still improves.
        const bool is_long = typical_s > cache_settling_s;
        const bool may_improve = improved && (is_long ? done + 1 < usual.warmup : done < 2 * usual.warmup);
        if (!is_brief && !may_fill_caches && !may_improve) {
            return done;
        }
        count = is_brief ? std::max(count, done / 2) : std::min(count, is_long ? 2 : count);
    }
}

bool is_settled(const std::vector<double>& seconds) {
    // The longer a size has run, the more of the machine's drift it has seen, which no count of iterations removes.
    constexpr double patience_s = 0.01;
    const double spent_s = total(seconds);
    constexpr std::size_t telling_iterations = 20;
    return spent_s >= (seconds.size() < telling_iterations ? patience_s : least_timed_s) &&
           stats::relative_error(seconds) <= good_relative_error * std::min(1 + spent_s / patience_s, 4.0);
}

}  // namespace

Samples time_case(Team& team, Case& timed_case, const Schedule& schedule) {
    Runner runner(team, timed_case, schedule.wants_tails);
    Samples samples;
    if (!schedule.warmup) {
        samples.warmup = warm_until_steady(runner, schedule.usual);
        runner.lead_in_each_batch();
    }
    runner.count_with(schedule.counters);
    const bool is_fixed = schedule.iterations || schedule.wants_tails;
    const std::uint64_t most = schedule.iterations.value_or(schedule.usual.timed);
    // A tenth of the count, unless that would take long. The first iterations show whether it would.
    constexpr double longest_first_s = 0.2;
    constexpr std::uint64_t fewest = 4;
    const auto first = [&] {
        return std::max(fewest, std::min(most / 10, static_cast<std::uint64_t>(longest_first_s / runner.pace_s())));
    };
    runner.run(schedule.warmup.value_or(0), is_fixed ? most : (schedule.warmup ? fewest : first()), samples);
    if (!is_fixed && schedule.warmup) {
        runner.run(0, first() - fewest, samples);
    }
    while (samples.slowest_s.size() < most && !is_settled(samples.slowest_s)) {
        runner.run(0, std::min(samples.slowest_s.size(), most - samples.slowest_s.size()), samples);
    }
    return samples;
}

}  // namespace fabmark
