#include "c/fabmark/commands.hpp"
#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/common/sources.hpp"
#include "c/fabmark/explain/explanation.hpp"
#include "util/error.hpp"
#include "util/output.hpp"

namespace fabmark::command {
namespace {

std::string text_of(const Explanation& explanation) {
    constexpr std::size_t column = 18;
    std::string text =
        concat(explanation.benchmark, " (", explanation.traits, ")\n", hanging("  From", explanation.source, column));
    for (const Fact& fact : explanation.facts) {
        text += hanging("  " + fact.label, fact.text, column);
    }
    const std::string verdict = word_of(explanation.verdict);
    text += hanging("  Verdict",
                    concat(explanation.verdict == Verdict::fail ? upper(verdict) : verdict, ". ", explanation.reason),
                    column);
    for (const std::string& cause : explanation.causes) {
        text += hanging(&cause == explanation.causes.data() ? "  Likely causes   - " : std::string(column, ' ') + "- ",
                        cause, column + 2);
    }
    return text + '\n';
}

}  // namespace

int explain_main(const Words& words) {
    Hints hints;
    std::string benchmark;
    std::vector<Option> table = hint_options(hints);
    table.push_back(benchmark_option(benchmark));
    const auto sources = parse_or_help(words, table,
                                       concat("explain FILE... [options]\n\nEach test in plain words: latency, "
                                              "plateau, cliffs, path, and the share of the expected rate.\n",
                                              sources_help));
    if (!sources) {
        return status::pass;
    }
    if (sources->empty()) {
        throw Error("name a results file or a log");
    }
    std::map<Verdict, std::size_t> counts;
    Verdict worst = Verdict::no_reference;
    for (const Results& results : read_sources(*sources, benchmark)) {
        for (const Explanation& explanation : explain(results, hints)) {
            print(text_of(explanation));
            ++counts[explanation.verdict];
            worst = std::max(worst, explanation.verdict);
        }
        for (const std::string& remark : remarks_on_launches(results)) {
            print(hanging("", remark, 0));
        }
        for (const StoredRun& run : results.runs) {
            worst = run.ending == Ending::wrong_data ? Verdict::fail : worst;
        }
    }
    Words parts;
    for (const auto& [verdict, count] : counts) {
        parts.insert(parts.begin(), concat(word_of(verdict), ' ', count));
    }
    print(parts.empty() ? "No test has finished a size.\n" : concat("Verdicts: ", join(parts, ", "), ".\n"));
    return status_of(worst);
}

}  // namespace fabmark::command
