#include "c/fabmark/job/launching.hpp"

#include "c/fabmark/common/layout.hpp"
#include "mpi/runtime/library.hpp"
#include "util/limits.hpp"
#include "util/options/values.hpp"
#include "util/process.hpp"
#include "util/topology/launcher.hpp"

namespace fabmark::command {
namespace {

// Where the site names no way for srun to wire up MPI, every task would start a job of its own.
bool srun_needs_telling() {
    if (environment("SLURM_MPI_TYPE")) {
        return false;
    }
    for (const std::string& line : split(run_tool({"scontrol", "show", "config"}).out, '\n')) {
        if (line.starts_with("MpiDefault ")) {
            return line.ends_with("none") || line.ends_with("(null)");
        }
    }
    return false;
}

Words usual_launcher() {
    if (!environment("SLURM_JOB_ID")) {
        return words_in(MPIEXEC_COMMAND);
    }
    if (!srun_needs_telling()) {
        return {"srun"};
    }
    return {"srun", mpi::library_version().starts_with("Open MPI") ? "--mpi=pmix" : "--mpi=pmi2"};
}

}  // namespace

std::vector<Option> Launching::options() {
    return {{'n', "ranks", "COUNT", "Start the launcher with this many ranks",
             [&](Text v) { ranks = parse_number(v, 1, limits::ranks); }},
            {0, "launcher", "COMMAND",
             "The launcher for -n, with its options (default: srun inside Slurm, else " MPIEXEC_COMMAND ")",
             [&](Text v) {
                 launcher = words_in(v);
                 if (launcher.empty()) {
                     throw Error("expected a command such as 'mpiexec --bind-to core'");
                 }
             }},
            {0, "part", "NUMBER", "Set by Fabmark in the launches that it starts",
             [&](Text v) { part = parse_number(v, 0, limits::tests_in_a_run); }}};
}

bool Launching::is_driver() const {
    if (part) {
        return false;
    }
    if (ranks == 0 && !launcher.empty()) {
        throw Error("--launcher needs -n, the number of ranks");
    }
    // A shell from `srun --pty` is a launch of one task.
    if (ranks > 0 && launch() && launch()->tasks > 1) {
        throw Error("-n starts the launcher, and ", launch()->launcher, " has already started ", launch()->tasks,
                    " tasks; leave one of the two out");
    }
    return ranks > 0 || !launch();
}

Words Launching::command(const char* subcommand, const Words& words, std::uint64_t number) const {
    Words all;
    if (ranks > 0) {
        all = launcher.empty() ? usual_launcher() : launcher;
        all.insert(all.end(), {"-n", std::to_string(ranks)});
    }
    all.insert(all.end(), {own_binary(), subcommand, concat("--part=", number)});
    all.insert(all.end(), words.begin(), words.end());
    return all;
}

int Launching::follow(const FollowedLaunch& followed) const {
    const Words words = command(followed.subcommand.c_str(), followed.words, followed.part);
    bool has_closed = false;
    const int status =
        run_and_follow(words, [&](std::string_view line) { has_closed = followed.on_line(line) || has_closed; });
    if (!has_closed || (status != 0 && !followed.may_abort)) {
        throw Error(followed.name, " did not finish: ",
                    status == 0 ? "no summary came from " + quote(words[0])
                                : concat(quote(words[0]), " ended with status ", status));
    }
    return status;
}

}  // namespace fabmark::command
