#include "c/fabmark/run/session.hpp"

#include <algorithm>
#include <set>

#include "c/fabmark/job/job.hpp"
#include "c/fabmark/job/teams.hpp"
#include "c/fabmark/run/recorder.hpp"
#include "util/error.hpp"
#include "util/measure/activity.hpp"
#include "util/measure/clock.hpp"
#include "util/output.hpp"
#include "util/result/results_file.hpp"

namespace fabmark::command {
namespace {

// The ranks that run a test, in order. A pair spans two nodes where it can. Empty if there are too few nodes.
std::vector<int> members_for(const std::vector<std::string>& hosts, std::uint64_t nodes, bool is_pair) {
    std::set<std::string> chosen;
    std::vector<int> members;
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
        if (nodes == 0 || chosen.size() < nodes || chosen.contains(hosts[rank])) {
            chosen.insert(hosts[rank]);
            members.push_back(static_cast<int>(rank));
        }
    }
    if (chosen.size() < nodes) {
        return {};
    }
    if (is_pair && members.size() > 2) {
        const auto remote = std::find_if(members.begin(), members.end(),
                                         [&](int rank) { return hosts[static_cast<std::size_t>(rank)] != hosts[0]; });
        return {0, remote == members.end() ? members[1] : *remote};
    }
    return members;
}

class Runner {
  public:
    Runner(Session& session, mpi::World& world, const mpi::Library& library)
        : session_(session), world_(world), library_(library) {
        if (!session.common.results_path.empty()) {
            RankGpu no_gpu;
            launch_ = describe_launch(world, session.gpus.empty() ? no_gpu : session.gpus.begin()->second,
                                      session.toolbox, session.common.label);
            for (const auto& entry : session.gpus) {
                entry.second.add_versions(launch_.versions);
            }
            world_.on_rank_0([&] { file_.emplace(session.common.results_path, launch_); });
        }
    }

    Tally run() {
        const Instant start = now();
        const auto& tests = session_.part.tests;
        std::vector<Outcome> outcomes;
        Tally tally;
        std::string trouble;
        for (const Test& test : tests) {
            world_.on_rank_0(
                [&] { print(trim_if_quiet(announcement(outcomes.size() + 1, tests.size(), test.title()))); });
            const Outcome& outcome = outcomes.emplace_back(run_test(test));
            ++tally.counts.at(
                static_cast<std::size_t>(world_.max(world_.rank() == 0 ? static_cast<int>(outcome.kind) : 0)));
            if (outcome.kind == Outcome::Kind::failed || outcome.kind == Outcome::Kind::stopped) {
                trouble += concat(trouble.empty() ? "" : "; ", outcome.name, ": ", outcome.reason);
            }
        }
        world_.on_rank_0([&] {
            if (file_) {
                file_->end(has_wrong_data_ ? "fail" : (trouble.empty() ? "ok" : "error"), trouble);
            }
            print(summary_text(outcomes) + tally.line(seconds_since(start)));
        });
        return tally;
    }

  private:
    [[nodiscard]] std::string trim_if_quiet(const std::string& lines) const {
        return session_.is_quiet ? concat(trim(lines), '\n') : lines;
    }

    // Only rank 0's outcome is complete.
    Outcome run_test(const Test& test) {
        const std::vector<int> members = members_for(world_.hosts(), test.wish.nodes, test.prepared.is_pair);
        Recorder recorder(test, members, launch_, file_ ? &*file_ : nullptr);
        Outcome& outcome = recorder.outcome;
        activity().set_identity(concat("fabmark run: ", test.name, ": ", world_.name_of(world_.rank())));
        if (!test.wish.obstacle.empty() || members.empty()) {
            outcome.kind = Outcome::Kind::skipped;
            outcome.reason = members.empty() ? concat("it needs ", counted(test.wish.nodes, "node"),
                                                      ", and the job has ", world_.nodes())
                                             : test.wish.obstacle;
        } else if (world_.size() == 1 && !test.name.ends_with("_perf")) {
            outcome.kind = Outcome::Kind::skipped;
            outcome.reason = "it needs two ranks or more; add -n 2, or start fabmark under a launcher";
        } else if (std::ssize(members) == world_.size()) {
            run_on(world_, test, recorder);
        } else {
            run_on_some(members, test, recorder);
        }
        outcome.seconds = seconds_since(recorder.start);
        has_wrong_data_ = has_wrong_data_ || recorder.has_wrong_data;
        world_.on_rank_0([&] {
            if (!recorder.write_failure.empty()) {
                throw Error(recorder.write_failure);
            }
            if (outcome.kind == Outcome::Kind::skipped) {
                print(session_.is_quiet ? "" : concat("# Skipped: ", outcome.reason, '\n'));
                file_ ? file_->skip(test.name, outcome.reason) : void();
            }
        });
        return outcome;
    }

    void run_on_some(const std::vector<int>& members, const Test& test, Recorder& recorder) {
        const bool is_member = std::count(members.begin(), members.end(), world_.rank()) > 0;
        run_in_teams(world_, library_, is_member ? std::optional(0) : std::nullopt, [&](mpi::World& team) {
            if (team.rank() == 0 && !session_.is_quiet) {
                print(concat("# On ", rank_list(members), " of the job's ", world_.size(),
                             ", which the lines below number from 0.\n"));
            }
            run_on(team, test, recorder);
        });
    }

    void run_on(mpi::World& team, const Test& test, Recorder& recorder) {
        Outcome& outcome = recorder.outcome;
        CommonOptions common = session_.common;
        common.sink = &recorder;
        RankGpu no_gpu;
        std::optional<Silence> silence;
        if (session_.is_quiet && team.rank() == 0) {
            silence.emplace();
        }
        try {
            if (!test.prepared.run(team, test.prepared.needs_gpu ? session_.gpus.at(test.prepared.back_end) : no_gpu,
                                   common)) {
                outcome.kind = Outcome::Kind::failed;
                outcome.reason =
                    outcome.reason.empty() ? "less bandwidth than NCCL_TESTS_MIN_BW asks for" : outcome.reason;
            } else if (recorder.is_alone) {
                outcome.reason = "its data is right, but one rank communicates nothing";
            }
        } catch (const Error& error) {
            if (!error.shared()) {
                throw;
            }
            outcome.kind = outcome.first || error.began_on_some() ? Outcome::Kind::stopped : Outcome::Kind::skipped;
            outcome.reason = error.what();
        }
        activity().set_allowance_s(0);
    }

    Session& session_;
    mpi::World& world_;
    const mpi::Library& library_;
    RunInfo launch_;
    std::optional<ResultsFile> file_;
    bool has_wrong_data_ = false;
};

}  // namespace

Tally run_session(Session& session, mpi::World& world, const mpi::Library& library) {
    return Runner(session, world, library).run();
}

}  // namespace fabmark::command
