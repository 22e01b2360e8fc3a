#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "util/import/stored.hpp"
#include "util/stats/ratio.hpp"

namespace fabmark::command {

enum class Change : std::uint8_t { slower, faster, same, undecided };

const char* word_of(Change change);

struct ComparedCase {
    std::uint64_t bytes;
    stats::Ratio ratio;  // of the figure in its own unit, after over before
    Change change;
};

struct ComparedSeries {
    const Series* series;  // of the later side
    std::vector<ComparedCase> cases;
};

struct SetupDifference {
    std::string name;
    std::string before;
    std::string after;
};

struct Comparison {
    std::vector<ComparedSeries> series;
    std::vector<SetupDifference> differences;
    std::vector<std::string> left_out;  // what was not compared, and why
    std::vector<std::string> cautions;
    std::array<std::size_t, 4> counts{};  // by Change
    int status;
    std::string summary;

    [[nodiscard]] std::size_t count(Change change) const { return counts.at(static_cast<std::size_t>(change)); }
};

// A change smaller than this share of the figure is not worth a verdict.
constexpr double usual_tolerance = 0.05;

Comparison compare(const Results& before, const Results& after, double tolerance = usual_tolerance);

// "[0.98, 1.04]", or "-" if there is none.
std::string interval_text(const stats::Ratio& ratio);

}  // namespace fabmark::command
