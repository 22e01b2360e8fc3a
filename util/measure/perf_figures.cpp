#include "util/measure/perf_figures.hpp"

#include <algorithm>
#include <array>

#include "util/limits.hpp"

namespace fabmark::perf {
namespace {

double over_ranks(Team& team, Average average, double own) {
    switch (average) {
        case Average::first_rank:
            return team.sum(team.rank() == 0 ? own : 0);
        case Average::mean:
            return team.sum(own) / team.size();
        case Average::min:
            return -team.max(-own);
        default:
            return team.max(own);
    }
}

// Empty for one process, and where the samples of all processes would be too many to hold.
std::vector<std::vector<double>> samples_by_process(Team& team, int threads, const std::vector<double>& own_s) {
    const auto processes = static_cast<std::size_t>(team.size() / threads);
    if (processes == 1 || processes * own_s.size() > limits::json_samples) {
        return {};
    }
    std::vector<std::vector<double>> all(processes, std::vector<double>(own_s.size()));
    all[static_cast<std::size_t>(team.rank() / threads)] = own_s;
    for (std::vector<double>& samples_s : all) {
        team.combine(samples_s, Team::Combine::max);
    }
    return all;
}

}  // namespace

Figures figures_of(Team& threads, const Options& options, const Load& load, const Timing& own) {
    Figures figures{.seconds = over_ranks(threads, options.average, own.seconds),
                    .enqueue_s = over_ranks(threads, options.average, own.enqueue_s),
                    .own_s = own.seconds};
    figures.algbw_gbps = static_cast<double>(load.algorithm_bytes) / figures.seconds / 1e9;
    figures.busbw_gbps = figures.algbw_gbps * load.bus_factor;

    std::vector<double> slowest_s = options.per_iteration ? own.samples_s : std::vector{own.seconds};
    threads.combine(slowest_s, Team::Combine::max);
    figures.summary = summarize(threads, {}, {slowest_s, own.seconds * static_cast<double>(slowest_s.size()), {}}, {});
    figures.summary.iterations = options.iterations;
    figures.summary.warmup = options.warmup;
    figures.summary.has_samples = options.per_iteration;
    figures.summary.ranks.slowest_rank *= options.gpus;
    if (options.per_iteration) {
        figures.samples_s = std::move(slowest_s);
        if (!options.json_path.empty()) {
            figures.process_samples_s = samples_by_process(threads, options.threads, own.samples_s);
        }
    }
    return figures;
}

}  // namespace fabmark::perf
