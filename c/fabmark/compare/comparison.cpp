#include "c/fabmark/compare/comparison.hpp"

#include <algorithm>
#include <set>

#include "c/fabmark/common/curve.hpp"
#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/common/sources.hpp"
#include "c/fabmark/compare/matching.hpp"
#include "util/stats/stats.hpp"
#include "util/text.hpp"

namespace fabmark::command {
namespace {

// The chance that any interval of one comparison misses.
constexpr double error_rate = 0.05;

struct Matched {
    const Series* series;
    Curve before;
    Curve after;
    double step = 0;
};

Curve sound_curve(const Results& results, const Series& series, double& step) {
    Readings readings;
    for (const Reading& reading : series.readings) {
        // An old log tells of wrong data only in its footer, and not in which rows.
        if (!series.is_from_log || results.runs[reading.run].ending != Ending::wrong_data) {
            readings.push_back(&reading);
            step = step == 0 ? reading.step : std::min(step, std::max(reading.step, 1e-30));
        }
    }
    return curve_of(std::move(readings));
}

std::string sizes_text(const Curve& curve) {
    const std::string first = curve.empty() ? "none with a sound figure" : size_text(curve.begin()->first);
    return curve.size() > 1 ? concat(first, " to ", size_text(curve.rbegin()->first)) : first;
}

// Keeps the sizes that both sides have.
void keep_common_sizes(Matched& matched, Comparison& comparison) {
    const std::string name = printable(matched.series->benchmark);
    const std::string both = concat(sizes_text(matched.before), " and ", sizes_text(matched.after));
    const std::size_t dropped =
        std::erase_if(matched.before, [&](const auto& p) { return !matched.after.contains(p.first); }) +
        std::erase_if(matched.after, [&](const auto& p) { return !matched.before.contains(p.first); });
    if (matched.after.empty()) {
        comparison.left_out.push_back(concat(name, ": the runs differ in size (", both, ')'));
    } else if (dropped > 0) {
        comparison.left_out.push_back(
            concat(name, ": ", counted(dropped, "size"), " that only one side has (", both, ')'));
    }
}

// The machine drifts between two sets of launches, which no interval can see. So a change must also clear the
// tolerance, and `drift`: the factor by which the machine itself is known to have slowed.
Change change_of(const stats::Ratio& ratio, bool is_rate, double tolerance, double drift) {
    if (!ratio.interval) {
        return Change::undecided;
    }
    // Of the time that the work takes.
    const double low = is_rate ? 1 / ratio.interval->high : ratio.interval->low;
    const double high = is_rate ? 1 / ratio.interval->low : ratio.interval->high;
    const double bound = 1 + tolerance;
    if (low > bound * std::max(drift, 1.0)) {
        return Change::slower;
    }
    if (high < std::min(drift, 1.0) / bound) {
        return Change::faster;
    }
    return low >= 1 / bound && high <= bound ? Change::same : Change::undecided;
}

// 0 if no launch has recorded it.
double core_to_core_ns(const Results& results) {
    std::vector<double> times;
    for (const StoredRun& run : results.runs) {
        if (run.core_to_core_ns > 0) {
            times.push_back(run.core_to_core_ns);
        }
    }
    return times.empty() ? 0 : stats::median(times);
}

// Other cores or hosts are a change that the user has made, and wants judged.
double drift_within_node(const Results& before, const Results& after, Comparison& comparison) {
    const double earlier = core_to_core_ns(before);
    const double later = core_to_core_ns(after);
    const bool has_moved = std::any_of(
        comparison.differences.begin(), comparison.differences.end(),
        [](const SetupDifference& d) { return d.name == setup_names::cores || d.name == setup_names::hosts; });
    // The time varies by a quarter between cores that are equally far apart.
    constexpr double notable = 1.5;
    if (earlier == 0 || later == 0 || has_moved || std::max(earlier, later) < notable * std::min(earlier, later)) {
        return 1;
    }
    comparison.cautions.push_back(
        concat("The machine itself has changed: a cache line took ", fixed(earlier, 0),
               " ns between two ranks' cores, and now takes ", fixed(later, 0),
               " ns, as when a hypervisor moves them. Within one node, a change must exceed that factor to count."));
    return later / earlier;
}

bool has_wrong_data(const Results& results, Comparison& comparison) {
    std::set<std::size_t> runs;
    for (const Series& series : results.series) {
        for (const Reading& reading : series.readings) {
            if (reading.validation == Validation::fail) {
                runs.insert(reading.run);
            }
        }
    }
    bool found = false;
    for (std::size_t i = 0; i < results.runs.size(); ++i) {
        if (runs.contains(i) || results.runs[i].ending == Ending::wrong_data) {
            comparison.cautions.push_back(results.runs[i].source +
                                          ": this launch delivered WRONG DATA; those rows are left out.");
            found = true;
        }
    }
    return found;
}

void conclude(Comparison& comparison, double tolerance, std::size_t blind) {
    std::size_t cases = 0;
    std::size_t lone = 0;
    for (const ComparedSeries& series : comparison.series) {
        for (const ComparedCase& one : series.cases) {
            ++cases;
            lone += one.ratio.interval ? 0 : 1;
        }
    }
    comparison.status = comparison.count(Change::slower) > 0
                            ? status::fail
                            : (cases == 0 || 2 * blind > cases ? status::unable : status::pass);
    if (cases == 0) {
        comparison.summary = "Nothing was compared: the two runs are unlike, so they do not compare directly.";
        return;
    }
    comparison.summary = concat(counted(cases, "case"), ": ", comparison.count(Change::slower), " slower, ",
                                comparison.count(Change::faster), " faster, ", comparison.count(Change::same),
                                " same, ", comparison.count(Change::undecided), " undecided. ");
    if (lone > 0) {
        comparison.summary += concat(
            lone == cases ? "With" : "For " + counted(lone, "case") + " with",
            " one launch a side the noise between launches is unknown, so the ratios carry no verdict. Launches of an "
            "unchanged system often differ by 10%, and on a shared machine by 2x: trust only a ratio far outside that. "
            "Five launches a side (fabmark run --repeat 5) give intervals. ");
    } else if (comparison.status == status::unable) {
        comparison.summary += "The launches are too few, or the machine too unsteady, to show even a doubling. ";
    }
    if (lone < cases) {
        comparison.summary += concat("All intervals hold together with ", percent_text(1 - error_rate),
                                     " confidence. Slower and faster lie wholly beyond ", 100 * tolerance,
                                     "%, and same wholly within it.");
    }
    comparison.summary = trim(comparison.summary);
}

void drop_repeats(Words& lines) {
    std::set<std::string> seen;
    std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
}

}  // namespace

const char* word_of(Change change) {
    return std::array{"slower", "faster", "same", "undecided"}.at(static_cast<std::size_t>(change));
}

std::string interval_text(const stats::Ratio& ratio) {
    if (!ratio.interval) {
        return "-";
    }
    return '[' + fixed(ratio.interval->low, 3) + ", " +
           (ratio.interval->high < 100 ? fixed(ratio.interval->high, 3) : ">100") + ']';
}

Comparison compare(const Results& before, const Results& after, double tolerance) {
    Comparison comparison{};
    compare_setups(before, after, comparison);
    std::vector<Matched> all;
    std::size_t cases = 0;
    for (const auto& [earlier, later] : match_series(before, after, comparison)) {
        if (later->count("group_ranks") == 1 || earlier->count("group_ranks") == 1) {
            comparison.left_out.push_back(printable(later->benchmark) +
                                          ": it ran on one rank, and communicated nothing");
            continue;
        }
        Matched matched{later};
        std::array<double, 2> steps{};
        matched.before = sound_curve(before, *earlier, steps[0]);
        matched.after = sound_curve(after, *later, steps[1]);
        matched.step = std::max(steps[0], steps[1]);
        keep_common_sizes(matched, comparison);
        cases += matched.after.size();
        if (!matched.after.empty()) {
            all.push_back(std::move(matched));
        }
    }

    stats::RatioEstimator estimator(error_rate / static_cast<double>(std::max(cases, 1UL)));  // Bonferroni
    const double node_drift = drift_within_node(before, after, comparison);
    std::size_t blind = 0;  // the cases in which not even a doubling would have shown
    for (const Matched& matched : all) {
        const double drift = matched.series->count("nodes") == 1 && !matched.series->is_nccl() ? node_drift : 1;
        ComparedSeries compared{matched.series, {}};
        for (const auto& [bytes, point] : matched.after) {
            const auto ratio = estimator.estimate(matched.before.at(bytes).launches, point.launches, matched.step);
            compared.cases.push_back({bytes, ratio, change_of(ratio, matched.series->is_rate, tolerance, drift)});
            ++comparison.counts.at(static_cast<std::size_t>(compared.cases.back().change));
            const bool is_vague = !ratio.interval || ratio.interval->high * std::max(drift, 1.0) > 2 * ratio.value();
            blind += compared.cases.back().change == Change::undecided && is_vague ? 1 : 0;
        }
        comparison.series.push_back(std::move(compared));
    }
    conclude(comparison, tolerance, blind);
    if (comparison.status == status::pass && std::any_of(after.runs.begin(), after.runs.end(), has_not_finished)) {
        comparison.status = status::unable;
        comparison.summary = "A later launch did not finish, so this is no pass. " + comparison.summary;
    }
    has_wrong_data(before, comparison);
    if (has_wrong_data(after, comparison)) {
        comparison.status = status::fail;
        comparison.summary = "The later side delivered wrong data. " + comparison.summary;
    }
    drop_repeats(comparison.left_out);
    drop_repeats(comparison.cautions);
    return comparison;
}

}  // namespace fabmark::command
