#include "util/stats/ratio.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <vector>

#include "util/stats/stats.hpp"

namespace fabmark::stats {
namespace {

struct Logs {
    double count;
    double center;
    double variance;
};

Logs logs_of(std::span<const double> samples) {
    std::vector<double> logs;
    for (const double sample : samples) {
        logs.push_back(std::log(sample));
    }
    return {static_cast<double>(logs.size()), mean(logs), std::pow(standard_deviation(logs), 2)};
}

}  // namespace

double RatioEstimator::quantile(double degrees_of_freedom) {
    // Rounding down errs on the safe side, and leaves few values to compute.
    const double degrees = std::max(std::floor(degrees_of_freedom * 4 + 1e-6) / 4, 1.0);
    const auto [known, is_new] = quantiles_.try_emplace(degrees);
    if (is_new) {
        known->second =
            boost::math::quantile(boost::math::complement(boost::math::students_t(degrees), error_rate_ / 2));
    }
    return known->second;
}

Ratio RatioEstimator::estimate(std::span<const double> before, std::span<const double> after, double step) {
    const Logs a = logs_of(before);
    const Logs b = logs_of(after);
    Ratio ratio{std::exp(a.center), std::exp(b.center), {}};
    if (a.count + b.count < 3) {
        return ratio;
    }
    const bool has_both = a.count > 1 && b.count > 1;
    const double of_a = (has_both ? a.variance : a.variance + b.variance) / a.count;
    const double of_b = (has_both ? b.variance : a.variance + b.variance) / b.count;
    const double degrees = has_both && of_a + of_b > 1e-24
                               ? std::pow(of_a + of_b, 2) / (of_a * of_a / (a.count - 1) + of_b * of_b / (b.count - 1))
                               : a.count + b.count - 2;
    const double rounding = step / 2 * (1 / ratio.before + 1 / ratio.after);
    const double reach = std::exp(std::min(quantile(degrees) * std::sqrt(of_a + of_b) + rounding, 100.0));
    ratio.interval = {ratio.value() / reach, ratio.value() * reach};
    return ratio;
}

}  // namespace fabmark::stats
