#include "c/fabmark/compare/matching.hpp"

#include <algorithm>
#include <set>

#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/common/sources.hpp"
#include "util/result/settings.hpp"
#include "util/text.hpp"

namespace fabmark::command {
namespace {

struct Likeness {
    Words differences;
    Words unknown;
};

Likeness likeness_of(const Series& before, const Series& after) {
    Likeness likeness;
    Traits names = before.traits;
    names.insert(after.traits.begin(), after.traits.end());
    for (const auto& entry : names) {
        const std::string& name = entry.first;
        const auto is_unknown = [&](const Series& series) {
            return series.is_from_log && !series.traits.contains(name);
        };
        const auto value = [&](const Series& series) {
            return series.trait(name).empty() ? "default" : shortened(series.trait(name));
        };
        if (is_unknown(before) || is_unknown(after)) {
            likeness.unknown.push_back(name);
        } else if (before.trait(name) != after.trait(name)) {
            likeness.differences.push_back(concat(printable(name), " (", value(before), " and ", value(after), ')'));
        }
    }
    if (before.is_rate != after.is_rate) {
        likeness.differences.emplace_back("their unit");
    }
    return likeness;
}

class Matcher {
  public:
    Matcher(const Results& after, Comparison& comparison) : comparison_(comparison) {
        for (const Series& series : after.series) {
            by_name_[series.benchmark].push_back(&series);
            exact_.emplace(std::tuple(series.benchmark, series.traits, series.is_rate), &series);
        }
    }

    // Null if there is none.
    const Series* partner_of(const Series& series) {
        if (const auto found = exact_.find({series.benchmark, series.traits, series.is_rate}); found != exact_.end()) {
            mentioned.insert(found->second);
            return found->second;
        }
        constexpr std::size_t most_candidates = 64;
        const auto& candidates = by_name_[series.benchmark];
        std::multimap<std::size_t, std::pair<const Series*, Likeness>> nearest;
        for (std::size_t i = 0; i < std::min(candidates.size(), most_candidates); ++i) {
            Likeness likeness = likeness_of(series, *candidates[i]);
            const std::size_t distance = likeness.differences.size();
            nearest.emplace(distance, std::pair(candidates[i], std::move(likeness)));
        }
        if (nearest.empty()) {
            only_before.insert(printable(series.benchmark));
            return nullptr;
        }
        const auto& [partner, likeness] = nearest.begin()->second;
        mentioned.insert(partner);
        if (nearest.count(0) == 1 && candidates.size() <= most_candidates) {
            unknown.insert(likeness.unknown.begin(), likeness.unknown.end());
            return partner;
        }
        comparison_.left_out.push_back(concat(
            printable(series.benchmark), ": ",
            likeness.differences.empty()
                ? "several tests could be meant, since a log does not record " + printable(join(likeness.unknown, ", "))
                : "the runs differ in " + join(likeness.differences, " and ")));
        return nullptr;
    }

    std::set<const Series*> mentioned;
    std::set<std::string> only_before;
    std::set<std::string> unknown;

  private:
    Comparison& comparison_;
    std::map<std::string, std::vector<const Series*>> by_name_;
    std::map<std::tuple<std::string, Traits, bool>, const Series*> exact_;
};

using Values = std::map<std::string, std::set<std::string>>;

// What each name was in any launch. A log that does not mention a thing says nothing of it.
Values values_of(const Results& results) {
    Values values;
    std::map<std::string, std::size_t> mentions;
    std::size_t own_launches = 0;
    for (const StoredRun& run : results.runs) {
        own_launches += run.is_from_log ? 0 : 1;
        for (const auto& [name, value] : run.setup) {
            values[name].insert(value);
            mentions[name] += run.is_from_log ? 0 : 1;
        }
    }
    for (auto& [name, set] : values) {
        if (is_recorded_setting(name) && mentions[name] < own_launches) {
            set.insert("not set");
        }
    }
    return values;
}

// Empty if the side does not record it.
std::string values_text(const Results& results, const Values& values, const std::string& name) {
    if (values.contains(name)) {
        return join(values.at(name), " or ");
    }
    const bool has_log =
        std::any_of(results.runs.begin(), results.runs.end(), [](const StoredRun& run) { return run.is_from_log; });
    return is_recorded_setting(name) && !has_log ? "not set" : "";
}

// Long lists are shown from near where they part.
SetupDifference difference(const std::string& name, const std::string& before, const std::string& after) {
    constexpr std::size_t longest = 60;
    const auto common = static_cast<std::size_t>(
        std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first - before.begin());
    const std::size_t space = common < longest / 2 || std::max(before.size(), after.size()) <= longest
                                  ? std::string::npos
                                  : before.rfind(' ', common - 1);
    const auto shown = [&](const std::string& text) {
        return shortened(space == std::string::npos ? text : "..." + text.substr(space), longest);
    };
    return {shortened(name), shown(before), shown(after)};
}

void caution_about(const Results& results, const Values& values, Comparison& comparison) {
    Words mixed;
    for (const auto& [name, set] : values) {
        if (set.size() > 1 && name != setup_names::cores) {
            mixed.push_back(name);
        }
    }
    std::set<std::string> labels;
    std::set<std::string> notes;
    for (const StoredRun& run : results.runs) {
        labels.insert(run.label);
        for (const std::string& note : run.notes) {
            notes.insert(concat(results.name, ": ", note));
        }
        if (run.ending == Ending::cut_short || run.ending == Ending::error) {
            notes.insert(concat(run.source, ": this launch did not finish; the rows that it has are used."));
        }
    }
    if (labels.size() > 1) {
        mixed.emplace_back("label (FILE@LABEL takes one)");
    }
    if (!mixed.empty()) {
        notes.insert(concat("The launches of ", results.name, " differ among themselves in ", join(mixed, ", "), '.'));
    }
    for (const std::string& note : notes) {
        comparison.cautions.push_back(shortened(note, 400));
    }
}

}  // namespace

std::vector<SeriesPair> match_series(const Results& before, const Results& after, Comparison& comparison) {
    Matcher matcher(after, comparison);
    std::vector<SeriesPair> pairs;
    for (const Series& series : before.series) {
        if (const Series* partner = matcher.partner_of(series)) {
            pairs.emplace_back(&series, partner);
        }
    }
    Words only_after;
    for (const Series& series : after.series) {
        if (!matcher.mentioned.contains(&series)) {
            only_after.push_back(
                concat("Only after: ", printable(series.benchmark), " (", describe(series.traits), ')'));
        }
    }
    if (!matcher.only_before.empty()) {
        comparison.left_out.push_back("Only before: " + join(matcher.only_before, ", "));
    }
    comparison.left_out.insert(comparison.left_out.end(), only_after.begin(), only_after.end());
    if (!matcher.unknown.empty()) {
        comparison.cautions.push_back(concat("A log does not record these, so they are taken to be alike: ",
                                             printable(join(matcher.unknown, ", ")), '.'));
    }
    return pairs;
}

void compare_setups(const Results& before, const Results& after, Comparison& comparison) {
    const Values earlier = values_of(before);
    const Values later = values_of(after);
    Values names = earlier;
    names.insert(later.begin(), later.end());
    Words one_sided;
    for (const auto& entry : names) {
        const std::string old_text = values_text(before, earlier, entry.first);
        const std::string new_text = values_text(after, later, entry.first);
        if (old_text.empty() != new_text.empty()) {
            one_sided.push_back(is_recorded_setting(entry.first) ? concat(entry.first, '=', old_text, new_text)
                                                                 : entry.first);
        } else if (old_text != new_text) {
            comparison.differences.push_back(difference(entry.first, old_text, new_text));
        }
    }
    if (!one_sided.empty()) {
        comparison.cautions.push_back(shortened(
            concat("Only one side records these, so they may differ too: ", join(one_sided, ", "), '.'), 2000));
    }
    caution_about(before, earlier, comparison);
    caution_about(after, later, comparison);
}

}  // namespace fabmark::command
