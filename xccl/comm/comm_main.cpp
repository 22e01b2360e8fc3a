#include "xccl/comm/comm_main.hpp"

#include <algorithm>
#include <iomanip>

#include "util/limits.hpp"
#include "util/options/help.hpp"
#include "util/options/values.hpp"
#include "util/output.hpp"
#include "util/result/remarks.hpp"
#include "util/result/row_store.hpp"
#include "xccl/comm/lifecycle.hpp"
#include "xccl/runtime/channel.hpp"
#include "xccl/runtime/run_info.hpp"

namespace fabmark::xccl {
namespace {

using Life = Lifecycle::Times (Lifecycle::*)();

struct Step {
    std::string name;
    Life life;
    const Feature* feature = nullptr;
};

// In the order of the table, with the steps of one life together.
const std::vector<Step> all_steps{
    {"init", &Lifecycle::orderly},
    {"first_collective", &Lifecycle::orderly},
    {"split", &Lifecycle::orderly},
    {"shrink", &Lifecycle::orderly, &features::shrink},
    {"finalize", &Lifecycle::orderly},
    {"destroy", &Lifecycle::orderly},
    {"init_config", &Lifecycle::aborted},
    {"abort", &Lifecycle::aborted},
    {"init_scalable", &Lifecycle::scalable, &features::scalable_init},
    {"recovery", &Lifecycle::recovered, &features::shrink},
};

struct CommOptions {
    CommonOptions common;
    std::uint64_t iterations = 5;
    std::uint64_t warmup = 1;
    std::vector<std::string> steps;  // empty: all that this NCCL has
    std::optional<int> ids;
    bool help = false;
    bool version = false;
};

void choose_steps(CommOptions& options, const std::string& list) {
    std::vector<std::pair<std::string_view, const Step*>> words;
    for (const Step& step : all_steps) {
        words.emplace_back(step.name, &step);
    }
    for (const std::string& word : split(list, ',')) {
        const Step* step = parse_word(word, words);
        step->feature == nullptr ? void() : require(*step->feature);
        options.steps.push_back(step->name);
    }
}

std::vector<Option> option_table(CommOptions& o) {
    using Text = const std::string&;
    std::vector<Option> table{
        {'i', "iterations", "COUNT", "Timed runs of each step (default 5)",
         [&](Text t) { o.iterations = parse_number(t, 1, limits::gpu_iterations); }},
        {'x', "warmup", "COUNT", "Untimed runs before them; with 0, init includes NCCL's own start (default 1)",
         [&](Text t) { o.warmup = parse_number(t, 0, limits::gpu_iterations); }},
        {'s', "steps", "LIST",
         "Any of init, first_collective, split, shrink, finalize, destroy, init_config, abort, init_scalable and "
         "recovery, with commas between (default: all)",
         [&](Text t) { choose_steps(o, t); }},
        {'u', "unique-ids", "COUNT", "Unique IDs for init_scalable (default: one for each 128 ranks, and at least 2)",
         [&](Text t) { o.ids = static_cast<int>(parse_number(t, 1, limits::ranks)); }},
        {'f', "full", "", "No effect: the table is always full", [](Text) {}},
        {'c', "validation", "", "No effect: the results are always checked", [](Text) {}},
        {'h', "help", "", "Print this help", [&](Text) { o.help = true; }},
        {'v', "version", "", "Print the version", [&](Text) { o.version = true; }}};
    const auto common = common_option_table(o.common);
    table.insert(table.end(), common.begin(), common.end());
    return table;
}

template <class... Values>
std::string table_line(const std::string& first, const Values&... values) {
    return concat(std::left, std::setw(18), first, concat(std::setw(14), values)..., '\n');
}

class CommRun {
  public:
    CommRun(mpi::World& world, const CommOptions& options, Accelerator& gpu)
        : world_(world),
          options_(options),
          gpu_(gpu),
          settings_{options.steps, options.ids.value_or(std::max(2, world.size() / ranks_for_an_id)),
                    options.common.check} {}

    void run() {
        begin(options_.steps.empty() ? choose_all_steps() : std::vector<std::string>{});
        Lifecycle lifecycle(world_, gpu_, settings_);
        try {
            for (const Life life :
                 {&Lifecycle::orderly, &Lifecycle::aborted, &Lifecycle::scalable, &Lifecycle::recovered}) {
                measure(lifecycle, life);
            }
        } catch (const WrongResult& wrong) {
            world_.on_rank_0([&] { store_.end(wrong.what()); });
            throw;
        }
        world_.on_rank_0([&] { store_.end(); });
    }

  private:
    static constexpr int ranks_for_an_id = 128;

    // Returns a note on each step that this NCCL lacks.
    std::vector<std::string> choose_all_steps() {
        std::vector<std::string> notes;
        for (const Step& step : all_steps) {
            if (step.feature == nullptr || has(*step.feature)) {
                settings_.steps.push_back(step.name);
            } else {
                notes.push_back(concat(step.name, " is left out: ", lack_of(*step.feature), '.'));
            }
        }
        return notes;
    }

    void begin(const std::vector<std::string>& notes) {
        const CommonOptions& common = options_.common;
        const RunInfo run = describe_run(world_, common, gather_placements(world_, &gpu_), notes);
        world_.on_rank_0([&] {
            store_.begin(common, run);
            print(comment_lines({concat(PACKAGE_STRING, ": ", world_.size(), " ranks, results ",
                                        common.check ? "checked" : "NOT checked")}) +
                  comment_lines(run.notes) + "# " FABMARK_XCCL " Communicator Test\n" +
                  table_line("# Step", "Avg(ms)", "Min(ms)", "Max(ms)", "Iterations"));
        });
    }

    void measure(Lifecycle& lifecycle, Life life) {
        std::vector<Step> steps = all_steps;
        std::erase_if(steps, [&](const Step& step) {
            return step.life != life || std::count(settings_.steps.begin(), settings_.steps.end(), step.name) == 0;
        });
        std::vector<Lifecycle::Times> runs;
        for (std::uint64_t i = 0; !steps.empty() && i < options_.warmup + options_.iterations; ++i) {
            Lifecycle::Times times = (lifecycle.*life)();
            i < options_.warmup ? void() : runs.push_back(std::move(times));
        }
        for (const Step& step : steps) {
            report(step.name, runs);
        }
    }

    void report(const std::string& step, const std::vector<Lifecycle::Times>& runs) {
        Samples samples{.warmup = options_.warmup};
        for (const Lifecycle::Times& times : runs) {
            samples.slowest_s.push_back(times.at(step).value_or(0));
            samples.own_total_s += samples.slowest_s.back();
        }
        world_.combine(samples.slowest_s, Team::Combine::max);
        Row row{.work = {.holds_clock = runs[0].at(step).has_value()},
                .validation = options_.common.check ? Validation::pass : Validation::off,
                .checked = options_.common.check ? runs.size() : 0};
        row.summary = summarize(world_, row.work, std::move(samples), {});
        world_.on_rank_0([&] {
            Method method{{"step", step}};
            if (step == "init_scalable") {
                method["unique_ids"] = static_cast<std::uint64_t>(settings_.ids);
            }
            store_.add({comm_program, "", method}, row);
            const AcrossRanks& ranks = row.summary.ranks;
            print(table_line(step, fixed(ranks.mean_s * 1e3), fixed(ranks.min_s * 1e3), fixed(ranks.max_s * 1e3),
                             runs.size()));
        });
    }

    mpi::World& world_;
    const CommOptions& options_;
    Accelerator& gpu_;
    Lifecycle::Settings settings_;
    RowStore store_;
};

void require_runnable(const CommOptions& options, int ranks) {
    if (ranks < 2) {
        throw Error("This test requires at least two processes; start it as in: mpiexec -n 2 ", comm_program);
    }
    if (options.ids > ranks) {
        throw Error("--unique-ids ", *options.ids, " is more than the job's ", ranks, " ranks");
    }
}

}  // namespace

int comm_main(const std::vector<std::string>& words) {
    CommOptions options;
    const std::vector<Option> table = option_table(options);
    RankGpu gpu;
    mpi::Startup startup{comm_program, options.common.watchdog_s};
    const auto read = [&]() -> std::optional<int> {
        if (const auto others = parse_command_line(words, table); !others.empty()) {
            throw Error("unexpected word ", quote(others[0]));
        }
        if (options.help || options.version) {
            print_once(options.help ? help_text(concat(comm_program, " [options]"),
                                                "Times the making and ending of NCCL communicators.", table)
                                    : comment_lines({PACKAGE_STRING}));
            return 0;
        }
        startup.watchdog_s = options.common.watchdog_s;
        startup.before_start = [&] { gpu.open(); };
        return std::nullopt;
    };
    try {
        return mpi::run_unless_refused(startup, read, [&](mpi::World& world, const mpi::Library& /*library*/) {
            world.agree([&] { require_runnable(options, world.size()); });
            CommRun(world, options, own_gpu(world, gpu)).run();
            return 0;
        });
    } catch (const Error& error) {
        print_error(concat(comm_program, ": ", error.what(), '\n'));
        return 1;
    }
}

}  // namespace fabmark::xccl
