#include "c/fabmark/common/curve.hpp"

#include <algorithm>
#include <limits>

namespace fabmark::command {
namespace {

Traits without_placement(const Series& series) {
    Traits traits = series.traits;
    if (series.benchmark.ends_with("_perf")) {
        traits.erase("in_place");
    }
    return traits;
}

}  // namespace

Curve curve_of(Readings readings, double Reading::*value) {
    const double least = value == &Reading::overlap_percent ? 0 : std::numeric_limits<double>::min();
    std::erase_if(readings, [&](const Reading* r) { return r->validation == Validation::fail || r->*value < least; });
    const auto by_case = [](const Reading* a, const Reading* b) {
        return std::tie(a->bytes, a->run) < std::tie(b->bytes, b->run);
    };
    std::sort(readings.begin(), readings.end(), by_case);
    Curve curve;
    for (auto first = readings.begin(); first != readings.end();) {
        double sum = 0;
        auto next = first;
        for (; next != readings.end() && !by_case(*first, *next); ++next) {
            sum += *next->*value;
        }
        curve.try_emplace(curve.end(), (*first)->bytes)
            ->second.launches.push_back(sum / static_cast<double>(next - first));
        first = next;
    }
    for (auto& point : curve) {
        std::sort(point.second.launches.begin(), point.second.launches.end());
    }
    return curve;
}

Traits Subject::traits() const { return without_placement(*series); }

std::vector<Subject> subjects_of(const Results& results, const std::vector<std::size_t>& groups) {
    std::vector<Subject> subjects;
    std::map<std::tuple<std::string, Traits, bool>, std::map<std::size_t, std::size_t>> indices;  // then by group
    for (const Series& series : results.series) {
        auto& by_group = indices[{series.benchmark, without_placement(series), series.is_rate}];
        for (const Reading& reading : series.readings) {
            const auto [index, is_new] = by_group.try_emplace(groups[reading.run], subjects.size());
            if (is_new) {
                subjects.push_back({&series});
            }
            Subject& subject = subjects[index->second];
            if (subject.series == &series) {
                subject.own.push_back(&reading);
            }
            subject.all.push_back(&reading);
            subject.runs.push_back(reading.run);
        }
    }
    for (Subject& subject : subjects) {
        std::sort(subject.runs.begin(), subject.runs.end());
        subject.runs.erase(std::unique(subject.runs.begin(), subject.runs.end()), subject.runs.end());
    }
    return subjects;
}

}  // namespace fabmark::command
