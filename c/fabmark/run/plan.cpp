#include "c/fabmark/run/plan.hpp"

#include <algorithm>
#include <set>

#include "util/limits.hpp"
#include "util/options/osu_values.hpp"
#include "util/options/values.hpp"
#include "util/result/settings.hpp"

namespace fabmark::command {
namespace {

// What belongs to the launch, or would end it.
const std::set<std::string> launch_options{"results", "label", "watchdog", "help", "version"};

// The tool's name for the option, whether that is written with '-' or '_'. Empty if it has none.
std::string option_of(const Tool& tool, const std::string& name) {
    for (const std::string& spelling : {name, join(split(name, '_'), "-"), join(split(name, '-'), "_")}) {
        if (tool.options.contains(spelling) && !launch_options.contains(spelling)) {
            return spelling;
        }
    }
    return "";
}

// OMB's options for sizes and counts serve the *_perf programs too.
std::vector<Choice> in_terms_of(const Tool& tool, const Choice& choice) {
    const std::string name = join(split(choice.name, '_'), "-");
    if (tool.is_perf() && name == "message-size") {
        Options sizes{.max_bytes = 1 << 30};
        try {
            read_sizes(choice.value, sizes);
        } catch (const Error& error) {
            throw Error(choice.place, choice.place.empty() ? "" : ": ", "--message-size ", quote(choice.value), ": ",
                        error.what());
        }
        return {{"minbytes", concat(sizes.min_bytes)}, {"maxbytes", concat(sizes.max_bytes)}, {"stepfactor", "2"}};
    }
    if (tool.is_perf() && (name == "iterations" || name == "warmup")) {
        return {{name == "warmup" ? "warmup_iters" : "iters", choice.value, choice.place}};
    }
    const std::string own_name = option_of(tool, choice.name);
    return own_name.empty() ? std::vector<Choice>{}
                            : std::vector<Choice>{{own_name, choice.value, choice.place, choice.is_boolean}};
}

// Empty for a flag that is switched off.
std::string word_for(const Tool& tool, const Choice& choice) {
    const std::string& value_name = tool.options.at(choice.name);
    const bool is_flag = value_name.empty() || (value_name.starts_with('[') && value_name.ends_with(']'));
    if (choice.is_boolean && is_flag) {
        return choice.value == "true" ? "--" + choice.name : "";
    }
    if (is_flag && choice.value.empty()) {
        return "--" + choice.name;
    }
    return concat("--", choice.name, '=', choice.is_boolean ? concat(choice.value == "true") : choice.value);
}

void require_taken(const Choice& choice, const std::vector<const Tool*>& tools) {
    Words names;
    for (const Tool* tool : tools) {
        if (tool->options.empty() || !in_terms_of(*tool, choice).empty()) {
            return;
        }
        for (const auto& option : tool->options) {
            names.push_back(launch_options.contains(option.first) ? "" : option.first);
        }
    }
    const std::string near = nearest_word(choice.name, names);
    const std::string owner =
        tools.size() == 1 ? tools[0]->name + " has no option " : "none of these benchmarks has the option ";
    throw Error(choice.place, choice.place.empty() ? "" : ": ", owner, quote(choice.name),
                launch_options.contains(choice.name) ? " in a scenario; give it to fabmark run"
                                                     : (near.empty() ? "" : "; did you mean " + near + '?'));
}

Test make_test(const Tool& tool, Wish wish, const SharedOptions& shared) {
    wish.choices.insert(wish.choices.end(), shared.choices.begin(), shared.choices.end());
    std::vector<Choice> choices;
    for (const Choice& choice : wish.choices) {
        for (const Choice& own : in_terms_of(tool, choice)) {
            // The last one counts, but -T may be repeated on the command line.
            std::erase_if(choices, [&](const Choice& old) {
                return old.name == own.name && (own.name != "type" || !old.place.empty());
            });
            choices.push_back(own);
        }
    }
    // nccl-tests' one size of 32 MiB shows neither the latency nor the plateau.
    const bool has_sizes = std::any_of(choices.begin(), choices.end(),
                                       [](const Choice& c) { return c.name == "minbytes" || c.name == "maxbytes"; });
    Words words =
        tool.is_perf() && !has_sizes && shared.arguments.empty() ? Words{"-b", "8", "-e", "1G", "-f", "2"} : Words{};
    const Words& own_arguments = shared.buffer_words.empty() || tool.is_perf() ? wish.arguments : shared.buffer_words;
    words.insert(words.end(), own_arguments.begin(), own_arguments.end());
    for (const Choice& choice : choices) {
        words.push_back(word_for(tool, choice));
    }
    words.emplace_back(shared.check ? "" : "--no-check");
    std::erase(words, "");
    words.insert(words.end(), shared.arguments.begin(), shared.arguments.end());

    wish.obstacle = tool.obstacle;
    Test test{tool.name, words, std::move(wish)};
    try {
        test.prepared = tool.prepare ? tool.prepare(words) : Prepared{};
    } catch (const Error& error) {
        const std::string message = error.what();
        const auto culprit = std::find_if(choices.rbegin(), choices.rend(),
                                          [&](const Choice& c) { return message.starts_with("--" + c.name + ' '); });
        const std::string& place = culprit == choices.rend() ? test.wish.place : culprit->place;
        throw Error(place, place.empty() ? "" : ": ", tool.name, ": ", message);
    }
    return test;
}

std::vector<const Tool*> tools_for(const Wish& wish, const Toolbox& toolbox) {
    try {
        return toolbox.find(wish.name);
    } catch (const Error& error) {
        throw Error(wish.place, wish.place.empty() ? "" : ": ", error.what());
    }
}

class Parts {
  public:
    void add(Test test) {
        if (++tests_ > limits::tests_in_a_run) {
            throw Error("a run may have at most ", limits::tests_in_a_run, " tests");
        }
        const Prepared& needs = test.prepared;
        const auto [index, is_new] =
            indices_.try_emplace({test.wish.environment, needs.needs_threads, needs.needs_sessions}, all.size());
        if (is_new) {
            all.push_back({test.wish.environment, needs.needs_threads, needs.needs_sessions});
        }
        all[index->second].tests.push_back(std::move(test));
    }

    std::vector<Part> all;

  private:
    std::map<std::tuple<Environment, bool, bool>, std::size_t> indices_;
    std::uint64_t tests_ = 0;
};

}  // namespace

std::string Test::environment_text() const {
    Words settings;
    for (const auto& [variable, value] : wish.environment) {
        // A few bits of any other value keep the tests of a sweep apart, and give no secret away.
        const std::size_t digest = std::hash<std::string>{}(value)&0xffff;
        settings.push_back(
            concat(variable, '=', is_recorded_setting(variable) ? value : concat("(hidden ", std::hex, digest, ')')));
    }
    return join(settings, " ");
}

std::string Test::title() const {
    Words parts{wish.id.empty() ? "" : '[' + wish.id + ']', environment_text(), name, join(words, " "),
                wish.nodes == 0 ? "" : "on " + counted(wish.nodes, "node")};
    std::erase(parts, "");
    return printable(join(parts, " "));
}

std::vector<Part> make_plan(const std::vector<Wish>& wishes, const SharedOptions& shared, const Toolbox& toolbox) {
    Parts parts;
    std::set<const Tool*> used;
    for (const Wish& wish : wishes) {
        if (!wish.obstacle.empty()) {
            parts.add({wish.name, {}, wish});
            continue;
        }
        const auto tools = tools_for(wish, toolbox);
        for (const Choice& choice : wish.choices) {
            require_taken(choice, tools);
        }
        for (const Tool* tool : tools) {
            const bool is_new = used.insert(tool).second;
            // `all` is what this build has, and names on the command line may overlap.
            if ((is_new || !wish.place.empty()) &&
                (wish.name != "all" || tool->suite != "xccl" || toolbox.nccl != nullptr)) {
                parts.add(make_test(*tool, wish, shared));
            }
        }
    }
    for (const Choice& choice : used.empty() ? std::vector<Choice>{} : shared.choices) {
        require_taken(choice, {used.begin(), used.end()});
    }
    std::stable_sort(parts.all.begin(), parts.all.end(),
                     [](const Part& a, const Part& b) { return a.tests.size() > b.tests.size(); });
    return std::move(parts.all);
}

Part as_one_launch(std::vector<Part> parts) {
    for (std::size_t i = 1; i < parts.size(); ++i) {
        for (Test& test : parts[i].tests) {
            if (test.wish.obstacle.empty()) {
                test.wish.obstacle =
                    concat("it needs a launch of its own, for its ",
                           parts[i].environment == parts[0].environment ? "way of starting MPI" : "variables",
                           "; fabmark run -n RANKS gives it one");
            }
            parts[0].tests.push_back(std::move(test));
        }
    }
    return std::move(parts[0]);
}

}  // namespace fabmark::command
