#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/job/job.hpp"
#include "util/error.hpp"
#include "util/output.hpp"

namespace fabmark::command {

int list_main(const Words& words, const Toolbox& toolbox) {
    hand_over_to_nccl(toolbox, "list", words);
    bool only_names = false;
    const auto names =
        parse_or_help(words, {{0, "names", "", "Print only the names, one a line", [&](Text) { only_names = true; }}},
                      "list [SUITE...] [options]\n\nThe benchmarks of this build, or of some suites.");
    if (!names) {
        return status::pass;
    }
    std::vector<const Tool*> tools;
    for (const std::string& name : *names) {
        const auto found = toolbox.find(name);
        tools.insert(tools.end(), found.begin(), found.end());
    }
    for (const Tool& tool : toolbox.tools) {
        if (names->empty()) {
            tools.push_back(&tool);
        }
    }
    std::erase_if(tools, [&](const Tool* tool) { return tool->suite == "xccl" && toolbox.nccl == nullptr; });

    Table rows{{"Benchmark", "Suite", "Ranks", "What it is"}};
    for (const Tool* tool : tools) {
        const bool is_lacking = !tool->obstacle.empty() && !tool->suite.empty();
        rows.push_back({tool->name, tool->suite.empty() ? "-" : tool->suite, tool->ranks,
                        is_lacking ? "Cannot run: " + tool->obstacle : tool->title});
        print(only_names ? tool->name + '\n' : "");
    }
    Table suites{{"Suite", "What it holds"}};
    for (const auto& [name, contents] : Toolbox::suites()) {
        suites.push_back(
            {name, name == "xccl" && toolbox.nccl == nullptr ? "Nothing: this build has no NCCL" : contents});
    }
    print(only_names ? "" : concat(table_text(rows, "llll", ""), '\n', table_text(suites, "ll", "")));
    return status::pass;
}

}  // namespace fabmark::command
