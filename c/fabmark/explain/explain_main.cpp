#include "c/fabmark/commands.hpp"
#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/common/sources.hpp"
#include "c/fabmark/common/topic.hpp"
#include "util/output.hpp"
#include "util/text.hpp"

namespace fabmark::command {

int explain_main(const Words& words) {
    const auto inquiry =
        parse_inquiry(words, {}, "explain",
                      "Each test in plain words: latency, plateau, cliffs, path, and the share of the expected rate.");
    if (!inquiry) {
        return status::pass;
    }
    std::map<Verdict, std::size_t> counts;
    Verdict worst = Verdict::no_reference;
    const auto show = [&](const Account& account) {
        print(text_of(account));
        ++counts[account.explanation.verdict];
        worst = std::max(worst, account.explanation.verdict);
    };
    for (const Results& results : inquiry->read()) {
        for (const Explanation& explanation : explain(results, inquiry->hints)) {
            show({explanation});
        }
        for (const Occasion& occasion : occasions_in(results, inquiry->hints)) {
            show(occasion.account());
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
    if (!parts.empty() && worst == Verdict::no_reference) {
        print("No test has a figure to be judged by, so this is neither a pass nor a failure (status 2).\n");
    }
    return status_of(worst);
}

}  // namespace fabmark::command
