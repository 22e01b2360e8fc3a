#include "c/fabmark/burn/checks.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "util/stats/stats.hpp"
#include "util/text.hpp"

namespace fabmark::command::burn {
namespace {

// "690 to 701 TFLOPS". Findings without an order are listed.
std::string range_text(const std::vector<Finding>& group) {
    if (group.front().order == group.back().order) {
        std::set<std::string> texts;
        for (auto one = group.begin(); one != group.end() && texts.size() < 4; ++one) {
            texts.insert(one->measured);
        }
        return join(texts, "; ");
    }
    const std::string& low = group.front().measured;
    const std::string& high = group.back().measured;
    const std::size_t space = low.find(' ');
    const bool has_same_unit = space != std::string::npos && high.substr(high.find(' ') + 1) == low.substr(space + 1);
    return low == high ? low : concat(has_same_unit ? low.substr(0, space) : low, " to ", high);
}

std::string measured_text(const std::vector<Finding>& group, const char* noun) {
    constexpr std::size_t most_named = 8;
    const Finding& low = group.front();
    const bool is_uniform =
        std::all_of(group.begin(), group.end(), [&](const Finding& one) { return one.measured == low.measured; });
    if (low.who.empty()) {
        return low.measured;
    }
    if (low.grade == Grade::pass && group.size() > 1) {
        return concat(counted(group.size(), noun), ": ", range_text(group));
    }
    std::vector<std::string> parts;
    for (const Finding& one : group) {
        parts.push_back(is_uniform ? one.who : concat(one.who, ": ", one.measured));
    }
    return concat(some_of(parts, most_named, is_uniform ? ", " : "; "), is_uniform ? ": " + low.measured : "");
}

}  // namespace

void add_checks(std::vector<Check>& checks, const std::string& subject, const char* noun,
                std::vector<Finding> findings) {
    std::stable_sort(findings.begin(), findings.end(), [](const auto& a, const auto& b) { return a.order < b.order; });
    std::map<std::tuple<Grade, std::string, std::string, std::string>, std::vector<Finding>, std::greater<>> groups;
    for (Finding& one : findings) {
        one.cause = one.grade == Grade::pass ? "" : one.cause;
        groups[{one.grade, one.expected, one.source, one.cause}].push_back(one);
    }
    for (const auto& [key, group] : groups) {
        Check& check = checks.emplace_back(Check{subject, group.front()});
        check.finding.measured = measured_text(group, noun);
        for (const Finding& one : group) {
            check.members.push_back(one.who);
        }
    }
}

double upper_median(std::vector<double> values) {
    for (double& value : values) {
        value = -value;
    }
    return -stats::median(std::move(values));
}

}  // namespace fabmark::command::burn
