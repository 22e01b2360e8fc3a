#pragma once

#include <span>
#include <vector>

// Pure functions on samples. None accepts an empty set.
namespace fabmark::stats {

double mean(std::span<const double> samples);
double standard_deviation(std::span<const double> samples);

// By nearest rank: the smallest sample that at least `percent` of them do not exceed. Reorders the samples.
double percentile(std::span<double> samples, double percent);

double median(std::vector<double> samples);

// The standard error of the mean, over the mean. It comes from the means of consecutive stretches, because neighboring
// iterations are alike and would promise more precision than they hold. Infinite for a single sample.
double relative_error(std::span<const double> samples);

}  // namespace fabmark::stats
