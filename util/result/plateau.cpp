#include "util/result/plateau.hpp"

#include <cmath>
#include <vector>

#include "util/stats/stats.hpp"

namespace fabmark {

Plateau plateau_of(const std::map<std::uint64_t, double>& curve) {
    constexpr double tolerance = 0.1;
    const auto [last_bytes, last] = *curve.rbegin();
    Plateau plateau{.last_bytes = last_bytes};
    std::vector<double> level;
    for (auto point = curve.rbegin(); point != curve.rend() && std::abs(point->second - last) <= tolerance * last;
         ++point) {
        plateau.first_bytes = point->first;
        level.push_back(point->second);
    }
    plateau.bandwidth = stats::median(level);
    return plateau;
}

}  // namespace fabmark
