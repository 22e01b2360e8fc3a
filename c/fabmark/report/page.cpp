#include "c/fabmark/report/page.hpp"

#include <algorithm>
#include <set>

#include "c/fabmark/common/embedded.hpp"
#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/common/sources.hpp"
#include "c/fabmark/compare/comparison.hpp"
#include "c/fabmark/report/cards.hpp"
#include "config.h"
#include "util/text.hpp"

namespace fabmark::command {
namespace {

constexpr std::size_t most_listed = 50;
constexpr std::size_t most_sets = 16;

Html section(const char* title, const Html& content) {
    return content.markup().empty() ? content : element("section", element("h2", title) + content) + "\n";
}

Html note(const std::string& text) { return element("p class=note", text); }

Words first_of(Words lines) {
    if (lines.size() > most_listed) {
        lines[most_listed] = concat("And ", lines.size() - most_listed, " more.");
        lines.resize(most_listed + 1);
    }
    return lines;
}

Html link_to(const Cards& cards, const std::string& benchmark) {
    return cards.anchors.contains(benchmark) ? element("a href=#" + cards.anchors.at(benchmark), benchmark) : benchmark;
}

Html tile(const std::string& css_class, std::size_t count, const std::string& label) {
    return count == 0 ? "" : element("div class='tile " + css_class + '\'', element("b", concat(count)) + label);
}

Html verdict_tiles(const std::vector<Explanation>& explanations) {
    std::map<Verdict, std::size_t, std::greater<>> counts;
    for (const Explanation& explanation : explanations) {
        ++counts[explanation.verdict];
    }
    Html tiles;
    for (const auto& [verdict, count] : counts) {
        tiles += tile(split(word_of(verdict), ' ').back(), count, word_of(verdict));
    }
    return tiles;
}

Html verdicts(const std::vector<Explanation>& explanations, const Cards& cards) {
    std::vector<std::vector<Html>> rows{{"Verdict", "Test", "From", "Why"}};
    std::set<std::string> reasons;  // for having no reference
    std::size_t judged = 0;
    for (const Explanation& one : explanations) {
        if (one.verdict == Verdict::no_reference) {
            reasons.insert(one.reason);
        } else if (++judged <= most_listed) {
            rows.push_back({badge(one.verdict), link_to(cards, one.benchmark) + element("small", one.traits),
                            one.source,
                            Html(one.reason) + (one.causes.empty() ? "" : element("small", one.causes[0]))});
        }
    }
    return (judged == 0 ? "" : table("verdicts", rows)) +
           (judged > most_listed ? note(concat("The worst ", most_listed, " of ", judged, '.')) : "") +
           (reasons.empty() ? ""
                            : element("div class=note", Html("Tests with no reference neither pass nor fail.") +
                                                            bullets(first_of({reasons.begin(), reasons.end()}))));
}

// The sizes of one test that have changed in one direction.
struct Changed {
    const Series* series;
    const ComparedCase* largest;
    std::size_t sizes = 0;
};

double weight_of(const ComparedCase* one) { return std::max(one->ratio.value(), 1 / one->ratio.value()); }

// The slower ones first, and then by weight.
std::vector<Changed> changed_tests(const Comparison& comparison) {
    std::vector<Changed> all;
    for (const ComparedSeries& compared : comparison.series) {
        std::map<Change, Changed> by_direction;
        for (const ComparedCase& one : compared.cases) {
            if (one.change == Change::slower || one.change == Change::faster) {
                Changed& changed = by_direction.try_emplace(one.change, Changed{compared.series, &one}).first->second;
                changed.largest = weight_of(&one) > weight_of(changed.largest) ? &one : changed.largest;
                ++changed.sizes;
            }
        }
        for (const auto& entry : by_direction) {
            all.push_back(entry.second);
        }
    }
    const auto order = [](const Changed& c) { return std::pair(c.largest->change, -weight_of(c.largest)); };
    std::stable_sort(all.begin(), all.end(), [&](const Changed& a, const Changed& b) { return order(a) < order(b); });
    return all;
}

Html changes(const Comparison& comparison, const std::vector<Results>& sources, const Cards& cards) {
    const std::vector<Changed> changed = changed_tests(comparison);
    std::vector<std::vector<Html>> rows{
        {"Change", "Test", "Sizes", "Most at", "Before", "After", "After/before", "Interval"}};
    for (std::size_t i = 0; i < std::min(changed.size(), most_listed); ++i) {
        const auto& [series, one, sizes] = changed[i];
        rows.push_back(
            {element(concat("span class='badge ", word_of(one->change), '\''), word_of(one->change)),
             link_to(cards, printable(series->benchmark)) + " " + element("span class=quiet", describe(series->traits)),
             concat(sizes), size_text(one->bytes), concat(fixed(one->ratio.before), ' ', series->unit()),
             concat(fixed(one->ratio.after), ' ', series->unit()), fixed(one->ratio.value(), 3),
             interval_text(one->ratio)});
    }
    Words remarks = comparison.cautions;
    for (const std::string& line : comparison.left_out) {
        remarks.push_back("Not compared. " + line);
    }
    return element("p", Html("From ") + element("b", shortened(sources[0].name)) + " to " +
                            element("b", shortened(sources[1].name)) + ". " + comparison.summary) +
           (changed.empty() ? "" : table("changes", rows)) +
           (changed.size() > most_listed ? note(concat("The first ", most_listed, " of ", changed.size(),
                                                       " changes; fabmark compare lists all."))
                                         : "") +
           element("div class=note", bullets(first_of(remarks)));
}

Html setups(const std::vector<RunSet>& sets) {
    const std::size_t count = std::min(sets.size(), most_sets);
    std::map<std::string, std::vector<std::set<std::string>>> values;  // by name, then by set
    std::vector<std::vector<Html>> rows{{""}, {"launches"}};
    for (std::size_t i = 0; i < count; ++i) {
        std::set<std::string> times;
        for (const StoredRun* run : sets[i].runs) {
            times.insert(run->time);
            for (const auto& [name, value] : run->setup) {
                values.try_emplace(name, count).first->second[i].insert(value);
            }
        }
        rows[0].push_back(swatch(i) + sets[i].name);
        rows[1].emplace_back(
            concat(sets[i].runs.size(), times.rbegin()->empty() ? "" : ", the last at " + shortened(*times.rbegin())));
    }
    std::vector<std::vector<Html>> alike;
    for (const auto& [name, by_set] : values) {
        const bool differs = std::adjacent_find(by_set.begin(), by_set.end(), std::not_equal_to{}) != by_set.end();
        std::vector<Html> row{shortened(name)};
        for (const auto& set : by_set) {
            row.push_back(element(differs ? "mark" : "span", set.empty() ? "-" : shortened(join(set, " or "), 300)));
        }
        (differs ? rows : alike).push_back(row);
    }
    rows.insert(rows.end(), alike.begin(), alike.end());
    return table("setups", rows) +
           (sets.size() > count ? note(concat("The first ", count, " of ", sets.size(), '.')) : "");
}

Html remarks(const std::vector<Results>& sources) {
    Words lines;
    for (const Results& results : sources) {
        lines.insert(lines.end(), results.warnings.begin(), results.warnings.end());
        const Words own = remarks_on_launches(results);
        lines.insert(lines.end(), own.begin(), own.end());
    }
    return bullets(first_of(lines));
}

}  // namespace

std::string report_page(const std::vector<Results>& sources, const Hints& hints, const std::string& title) {
    std::vector<Explanation> explanations;
    for (const Results& results : sources) {
        std::vector<Explanation> own = explain(results, hints);
        std::move(own.begin(), own.end(), std::back_inserter(explanations));
    }
    std::stable_sort(explanations.begin(), explanations.end(),
                     [](const auto& a, const auto& b) { return a.verdict > b.verdict; });
    const RunSets sets(sources);
    const Cards cards = make_cards(sources, sets, explanations);

    Html tiles = verdict_tiles(explanations);
    Html changed;
    if (sources.size() == 2) {
        const Comparison comparison = compare(sources[0], sources[1]);
        tiles +=
            tile("slower", comparison.counts[0], "cases slower") + tile("faster", comparison.counts[1], "cases faster");
        changed = changes(comparison, sources, cards);
    }
    Html legend;
    for (std::size_t i = 0; i < std::min(sets.sets.size(), most_sets); ++i) {
        legend +=
            element("li", swatch(i) + element("b", sets.sets[i].name) + " " + launches_text(sets.sets[i].runs.size()));
    }
    const Html curves =
        note(
            "A line is the median of its launches, and its band their range. The band of a single launch reaches to "
            "the 99th percentile of its iterations.") +
        element("nav", cards.index) + element("div class=cards", cards.all);
    const Html head =
        Html::trusted("<meta charset=utf-8><meta name=viewport content='width=device-width,initial-scale=1'>") +
        element("title", title) + element("style", Html::trusted(embedded::page_css));
    const Html body = element("header", element("div", element("h1", title) + element("ul class=legend", legend)) +
                                            element("div class=tiles", tiles)) +
                      section("Verdicts", verdicts(explanations, cards)) + section("Changes", changed) +
                      section("Curves", curves) + section("Set-up", setups(sets.sets)) +
                      section("Remarks", remarks(sources)) +
                      element("footer", "Made by " PACKAGE_STRING ". Plots by gnuplot.");
    return "<!DOCTYPE html>\n" + element("html lang=en", element("head", head) + element("body", body)).markup() + '\n';
}

}  // namespace fabmark::command
