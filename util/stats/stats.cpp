#include "util/stats/stats.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace fabmark::stats {

double mean(std::span<const double> samples) {
    return std::reduce(samples.begin(), samples.end()) / static_cast<double>(samples.size());
}

double standard_deviation(std::span<const double> samples) {
    const double center = mean(samples);
    const double squares = std::transform_reduce(samples.begin(), samples.end(), 0.0, std::plus{},
                                                 [&](double x) { return (x - center) * (x - center); });
    return samples.size() < 2 ? 0 : std::sqrt(squares / static_cast<double>(samples.size() - 1));
}

double percentile(std::span<double> samples, double percent) {
    const auto count = static_cast<double>(samples.size());
    // 99.9 has no exact binary form, and its rounding error must not raise the rank.
    const double rank = std::clamp(std::ceil(count * percent / 100 * (1 - 1e-14)), 1.0, count);
    const auto chosen = samples.begin() + static_cast<std::ptrdiff_t>(rank) - 1;
    std::nth_element(samples.begin(), chosen, samples.end());
    return *chosen;
}

double median(std::vector<double> samples) { return percentile(samples, 50); }

double relative_error(std::span<const double> samples) {
    const std::size_t stretches = std::min<std::size_t>(samples.size(), 10);
    if (stretches < 2) {
        return std::numeric_limits<double>::infinity();
    }
    std::vector<double> means;
    for (std::size_t i = 0; i < stretches; ++i) {
        const std::size_t first = i * samples.size() / stretches;
        means.push_back(mean(samples.subspan(first, (i + 1) * samples.size() / stretches - first)));
    }
    const double error = standard_deviation(means) / std::sqrt(static_cast<double>(stretches));
    return error == 0 ? 0 : error / mean(means);
}

}  // namespace fabmark::stats
