#include <algorithm>

#include "c/fabmark/commands.hpp"
#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/common/sources.hpp"
#include "c/fabmark/compare/comparison.hpp"
#include "util/options/values.hpp"
#include "util/output.hpp"

namespace fabmark::command {
namespace {

std::string series_text(const ComparedSeries& compared, bool only_changes) {
    const Series& series = *compared.series;
    Table rows{{"Size", concat("Before (", series.unit(), ')'), concat("After (", series.unit(), ')'), "After/before",
                "Interval", "Verdict"}};
    for (const ComparedCase& one : compared.cases) {
        if (!only_changes || one.change == Change::slower || one.change == Change::faster) {
            rows.push_back({size_text(one.bytes), fixed(one.ratio.before), fixed(one.ratio.after),
                            fixed(one.ratio.value(), 3), interval_text(one.ratio), word_of(one.change)});
        }
    }
    return rows.size() == 1 ? ""
                            : concat(printable(series.benchmark), " (", describe(series.traits), ")\n",
                                     table_text(rows, "rrrrrl"), '\n');
}

std::string list_text(const char* heading, const Words& lines) {
    std::string text = lines.empty() ? "" : concat(heading, '\n');
    for (const std::string& line : lines) {
        text += hanging("  - ", line, 4);
    }
    return text + (lines.empty() ? "" : "\n");
}

std::string differences_text(const Comparison& comparison) {
    Table rows{{"", "Before", "After"}};
    for (const SetupDifference& difference : comparison.differences) {
        rows.push_back({difference.name, difference.before, difference.after});
    }
    return rows.size() == 1 ? "The recorded set-ups are the same.\n\n"
                            : "The set-ups differ\n" + table_text(rows, "lll") + '\n';
}

}  // namespace

int compare_main(const Words& words) {
    double tolerance = usual_tolerance;
    bool only_changes = false;
    std::string benchmark;
    const auto sources = parse_or_help(
        words,
        {{0, "tolerance", "PERCENT", concat("A change must exceed this to count (default ", 100 * tolerance, ')'),
          [&](Text v) { tolerance = parse_real(v.ends_with('%') ? v.substr(0, v.size() - 1) : v, 0, 1000) / 100; }},
         {0, "changes", "", "List only the cases that are slower or faster", [&](Text) { only_changes = true; }},
         benchmark_option(benchmark)},
        concat("compare BEFORE AFTER [options]\n\nWhat got slower or faster beyond the noise between launches, and how "
               "the set-ups differ.\n",
               sources_help));
    if (!sources) {
        return status::pass;
    }
    if (sources->size() != 2) {
        throw Error("expected two files, BEFORE and AFTER, and got ", sources->size(),
                    "; a folder stands for all its files");
    }
    const std::vector<Results> sides = read_sources(*sources, benchmark);
    const Comparison comparison = compare(sides[0], sides[1], tolerance);
    print(table_text({{"Before", printable(sides[0].name), launches_text(sides[0].runs.size())},
                      {"After", printable(sides[1].name), launches_text(sides[1].runs.size())}},
                     "lll", "") +
          '\n');
    for (const ComparedSeries& series : comparison.series) {
        print(series_text(series, only_changes));
    }
    const bool has_changes = comparison.count(Change::slower) + comparison.count(Change::faster) > 0;
    const char* hint = has_changes && !only_changes ? " --changes lists only the slower and faster cases." : "";
    print(concat(differences_text(comparison), list_text("Not compared", comparison.left_out),
                 list_text("Take care", comparison.cautions), hanging("", comparison.summary + hint, 0)));
    return comparison.status;
}

}  // namespace fabmark::command
