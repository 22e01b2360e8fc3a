#include <algorithm>
#include <filesystem>
#include <set>

#include "c/fabmark/job/job.hpp"
#include "c/fabmark/run/driver.hpp"
#include "c/fabmark/run/scenario.hpp"
#include "c/fabmark/run/session.hpp"
#include "util/limits.hpp"
#include "util/options/text_file.hpp"
#include "util/options/values.hpp"
#include "util/output.hpp"
#include "util/result/remarks.hpp"

namespace fabmark::command {
namespace {

constexpr const char* usage =
    "run NAME... [options] [SENDER RECEIVER] [-- ARGUMENT...]\n\n"
    "Many benchmarks in one launch. NAME is a program, a suite (quick, pt2pt, collectives, one-sided,\n"
    "xccl, all) or a scenario in a .toml file. Each benchmark gets those of the options that it has;\n"
    "-m, -i and -x also serve the *_perf programs. All get the arguments after --.";

struct Request {
    Launching launching;
    std::uint64_t repeats = 1;
    bool is_dry = false;
    Words test_folders;
    SharedOptions shared;
    Scenario scenario;
};

// The benchmarks' own options, which are only noted here. The letters are those of OMB.
void add_benchmark_options(std::vector<Option>& table, std::vector<Choice>& choices) {
    std::set<std::string> taken{"help", "version"};
    for (const Option& option : table) {
        taken.insert(option.name);
    }
    const auto add = [&](Option option, char letter, const char* note) {
        if (taken.insert(option.name).second && option.help != "No effect") {
            option.letter = letter;
            option.help = note + option.help.substr(0, option.help.find(" (default"));
            option.apply = [&choices, name = option.name, is_flag = option.value.empty()](Text value) {
                choices.push_back({name, is_flag ? (value == "False" ? "false" : "true") : value, "", is_flag});
            };
            table.push_back(std::move(option));
        }
    };
    Options osu;
    for (const Option& option : osu_option_table(~0U, osu)) {
        add(option, option.letter, "");
    }
    perf::Options nccl;
    for (const Option& option : perf::option_table(nccl)) {
        add(option, 0, "*_perf: ");
    }
}

std::optional<Words> read_options(Words words, Request& request, Session& session) {
    const auto rest = std::find(words.begin(), words.end(), "--");
    request.shared.arguments.assign(rest + (rest == words.end() ? 0 : 1), words.end());
    words.erase(rest, words.end());
    std::vector<Option> table = request.launching.options();
    table.insert(
        table.end(),
        {{0, "repeat", "COUNT", "Launch this many times; compare needs several launches a side",
          [&](Text v) { request.repeats = parse_number(v, 1, limits::repeats); }},
         {0, "quiet", "", "Print the summary, and no tables", [&](Text) { session.is_quiet = true; }},
         {0, "dry-run", "", "Print the tests of each launch, and run nothing", [&](Text) { request.is_dry = true; }},
         {0, "tests-dir", "FOLDER",
          "Where the tests of a CloudAI scenario are (default: beside it, or in test or ../test)",
          [&](Text v) { request.test_folders.push_back(v); }}});
    const auto common = common_option_table(session.common);
    table.insert(table.end(), common.begin(), common.end());
    add_benchmark_options(table, request.shared.choices);
    try {
        return parse_or_help(words, table, usage);
    } catch (const Error& error) {
        const bool names_perf =
            std::any_of(words.begin(), words.end(), [](Text word) { return contains(word, "_perf"); });
        throw Error(error.what(), names_perf ? " (the one-letter options of *_perf go after --)" : "");
    }
}

void read_names(const Words& names, Request& request) {
    Scenario& all = request.scenario;
    for (const std::string& name : names) {
        if (const std::string word = upper(name);
            word == "H" || word == "D" || word == "M" || word == "MD" || word == "MH") {
            request.shared.buffer_words.push_back(name);
        } else if (lower(name).ends_with(".toml")) {
            const std::filesystem::path folder = std::filesystem::absolute(name).parent_path();
            const Words beside{folder, folder / "test", (folder / "../test").lexically_normal()};
            const Scenario scenario = read_scenario(parse_toml(read_text_file(name), name),
                                                    request.test_folders.empty() ? beside : request.test_folders);
            all.wishes.insert(all.wishes.end(), scenario.wishes.begin(), scenario.wishes.end());
            all.notes.insert(all.notes.end(), scenario.notes.begin(), scenario.notes.end());
        } else {
            all.wishes.push_back({name});
        }
    }
    if (all.wishes.empty()) {
        throw Error("name a benchmark, a suite or a scenario, as in: fabmark run quick -n 2");
    }
}

bool needs_nccl(const Wish& wish) {
    return wish.name == "all" || contains(wish.name, "xccl") || contains(wish.name, "_perf");
}

std::string plan_text(const std::vector<Part>& parts) {
    std::string text;
    for (const Part& part : parts) {
        text += concat("# Launch ", &part - parts.data() + 1, " of ", parts.size(), '\n');
        for (const Test& test : part.tests) {
            text += concat(test.title(), test.wish.obstacle.empty() ? "" : "  # skipped: " + test.wish.obstacle, '\n');
        }
    }
    return text;
}

void prepare_process(Session& session, mpi::Startup& startup) {
    const Part& part = session.part;
    for (const auto& [name, value] : part.environment) {
        setenv(name.c_str(), value.c_str(), 1);
    }
    if (session.toolbox.nccl != nullptr) {
        session.toolbox.nccl->prepare_process();
    }
    startup.watchdog_s = session.common.watchdog_s;
    startup.sessions = part.needs_sessions;
    startup.threads = part.needs_threads;
    for (const Test& test : part.tests) {
        if (test.prepared.needs_gpu && test.wish.obstacle.empty()) {
            session.gpus.try_emplace(test.prepared.back_end);
            startup.before_start = [&] {
                for (auto& [back_end, gpu] : session.gpus) {
                    gpu.open(back_end);
                }
            };
        }
    }
}

}  // namespace

int run_main(const Words& words, const Toolbox& toolbox) {
    Request request;
    Session session{toolbox};
    mpi::Startup startup{"fabmark run", session.common.watchdog_s};
    const auto read = [&]() -> std::optional<int> {
        const auto names = read_options(words, request, session);
        if (!names) {
            return status::pass;
        }
        read_names(*names, request);
        const auto& wishes = request.scenario.wishes;
        if (std::any_of(wishes.begin(), wishes.end(), needs_nccl)) {
            hand_over_to_nccl(toolbox, "run", words);
        }
        request.shared.check = session.common.check;
        std::vector<Part> parts = make_plan(wishes, request.shared, toolbox);
        if (request.is_dry || request.launching.is_driver()) {
            print(comment_lines(request.scenario.notes) + (request.is_dry ? plan_text(parts) : ""));
            return request.is_dry ? status::pass : drive_launches(request.launching, words, parts, request.repeats);
        }
        const auto& part = request.launching.part;
        if (!part && request.repeats > 1) {
            throw Error(
                "--repeat launches several times, so it needs -n in place of the launcher; or loop over the launcher "
                "with one --results file");
        }
        if (part >= parts.size()) {
            throw Error("the scenario has changed since the run began");
        }
        session.part = part ? std::move(parts[*part]) : as_one_launch(std::move(parts));
        prepare_process(session, startup);
        return std::nullopt;
    };
    return read_then_run(startup, read, [&](mpi::World& world, const mpi::Library& library) {
        const bool is_driven = request.launching.part.has_value();
        world.agree([&] { print(world.rank() == 0 && !is_driven ? comment_lines(request.scenario.notes) : ""); });
        const Tally tally = run_session(session, world, library);
        // A launcher may kill rank 0 as soon as another rank ends with an error. A driver reads the tally instead.
        world.barrier();
        return is_driven ? status::pass : tally.status();
    });
}

}  // namespace fabmark::command
