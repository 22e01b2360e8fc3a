#include "c/fabmark/explain/cliffs.hpp"

#include <algorithm>

#include "c/fabmark/common/layout.hpp"
#include "util/text.hpp"

namespace fabmark::command {
namespace {

struct Step {
    std::uint64_t bytes;
    double figure;
    double message_us;
};

struct Cliff {
    std::size_t index;  // of the later size
    double factor;
    enum class Kind : std::uint8_t { fall, jump, outlier } kind;
};

// On a smooth curve a message takes no less time than a smaller one, and no more than in proportion.
std::vector<Cliff> find_cliffs(const std::vector<Step>& steps) {
    constexpr double notable_fall = 1.12;
    constexpr double notable_jump = 2;
    std::vector<Cliff> cliffs;
    for (std::size_t i = 1; i < steps.size(); ++i) {
        const double growth = static_cast<double>(steps[i].bytes) / static_cast<double>(steps[i - 1].bytes);
        const double slowing = steps[i].message_us / steps[i - 1].message_us;
        if (slowing > notable_fall * growth) {
            const bool recovers =
                i + 1 < steps.size() && steps[i + 1].message_us * notable_fall * growth < steps[i].message_us;
            cliffs.push_back({i, slowing / growth, recovers ? Cliff::Kind::outlier : Cliff::Kind::fall});
            i += recovers ? 1 : 0;
        } else if (slowing * notable_jump < 1) {
            cliffs.push_back({i, growth / slowing, Cliff::Kind::jump});
        }
    }
    return cliffs;
}

std::string text_of(const Cliff& cliff, const std::vector<Step>& steps, bool is_rate) {
    const Step& from = steps[cliff.index - 1];
    const Step& to = steps[cliff.index];
    const char* unit = is_rate ? " MB/s" : " us";
    if (cliff.kind == Cliff::Kind::outlier) {
        return concat("An outlier at ", size_text(to.bytes), ": ", fixed(to.figure), unit, ", between ",
                      fixed(from.figure), " and ", fixed(steps[cliff.index + 1].figure), '.');
    }
    const bool is_fall = cliff.kind == Cliff::Kind::fall;
    const double factor = std::max(to.figure / from.figure, from.figure / to.figure);
    return concat(is_rate ? (is_fall ? "Bandwidth falls " : "Bandwidth jumps ")
                          : (is_fall ? "Latency steps up " : "Latency drops "),
                  fixed(factor, 1), "x from ", size_text(from.bytes), " to ", size_text(to.bytes), " (",
                  fixed(from.figure), " to ", fixed(to.figure), unit, ").");
}

}  // namespace

Words cliffs_in(const Curve& curve, bool is_rate) {
    std::vector<Step> steps;
    for (const auto& [bytes, point] : curve) {
        if (bytes > 0) {
            steps.push_back(
                {bytes, point.median(), is_rate ? static_cast<double>(bytes) / point.median() : point.median()});
        }
    }
    constexpr std::size_t most = 4;
    std::vector<Cliff> cliffs = find_cliffs(steps);
    std::stable_sort(cliffs.begin(), cliffs.end(), [](const Cliff& a, const Cliff& b) { return a.factor > b.factor; });
    cliffs.resize(std::min(cliffs.size(), most));
    std::sort(cliffs.begin(), cliffs.end(), [](const Cliff& a, const Cliff& b) { return a.index < b.index; });
    Words texts;
    for (const Cliff& cliff : cliffs) {
        texts.push_back(text_of(cliff, steps, is_rate));
    }
    return texts;
}

}  // namespace fabmark::command
