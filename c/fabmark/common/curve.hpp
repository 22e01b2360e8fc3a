#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "util/import/stored.hpp"

namespace fabmark::command {

// One size over several launches. A launch is one observation, however many rows it has of that size.
struct CurvePoint {
    std::vector<double> launches;  // ascending

    [[nodiscard]] double median() const {
        return (launches[(launches.size() - 1) / 2] + launches[launches.size() / 2]) / 2;
    }
};

using Curve = std::map<std::uint64_t, CurvePoint>;
using Readings = std::vector<const Reading*>;

// Leaves out the rows that failed their check, and the values that are unknown.
Curve curve_of(Readings readings, double Reading::*value = &Reading::figure);

// Rows that are shown as one: a test's out-of-place and in-place rows, from launches that belong together.
struct Subject {
    const Series* series;  // the first, which is the one out of place
    Readings own{};        // of that series
    Readings all{};
    std::vector<std::size_t> runs{};

    [[nodiscard]] Traits traits() const;
};

// `groups` has a number for each launch; those with equal numbers belong together.
std::vector<Subject> subjects_of(const Results& results, const std::vector<std::size_t>& groups);

}  // namespace fabmark::command
