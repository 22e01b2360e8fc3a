#include <cstdlib>

#include "c/fabmark/job/job.hpp"
#include "c/fabmark/pairs/records.hpp"
#include "c/fabmark/pairs/request.hpp"
#include "c/fabmark/pairs/rounds.hpp"
#include "c/fabmark/pairs/schedule.hpp"
#include "c/fabmark/pairs/topic.hpp"
#include "mpi/pt2pt/links.hpp"
#include "util/error.hpp"
#include "util/memory/budget.hpp"
#include "util/output.hpp"
#include "util/result/remarks.hpp"
#include "util/result/results_file.hpp"
#include "util/topology/launcher.hpp"

namespace fabmark::command {
namespace pairs {
namespace {

// The last line of a run, by which the process that started the launcher tells a verdict from a failed launch.
constexpr std::string_view closing = "# fabmark pairs ends with status ";

int drive(const Launching& launching, const Words& words) {
    int verdict = status::unable;
    const auto on_line = [&](std::string_view line) {
        const std::size_t at = line.find(closing);
        if (at == std::string_view::npos) {
            print(line);
            return false;
        }
        verdict = line[at + closing.size()] - '0';
        return true;
    };
    launching.follow({"pairs", words, on_line});
    return verdict;
}

// A dead link under MPI's own collectives would stall the job before any round, and name nobody.
void require_neighbors(const mpi::Library& library, const Request& request) {
    if (const std::vector<int> silent = silent_neighbors(library, request.patience_s); !silent.empty()) {
        print_error(concat(activity().identity(), " has no answer from ", rank_list(silent), " after ",
                           request.patience_s, " s. That link is dead, and MPI needs it to run the rounds.\n"));
        print(request.launching.part ? concat(closing, status::fail, '\n') : "");
        sleep(1);  // so that the other end can speak too
        mpi::abort_job("", status::fail);
    }
}

// Slurm's --exclude knows only its own names for the nodes. A launcher may hand one node's name to all ranks.
void take_slurm_names(mpi::World& world, Plan& plan) {
    const Words names = world.gather(environment("SLURMD_NODENAME").value_or(""));
    std::map<std::string, std::string> host_by_name;
    for (const End& end : plan.ends) {
        const std::string& name = names[end.rank];
        if (name.empty() || host_by_name.try_emplace(name, end.host).first->second != end.host) {
            return;
        }
    }
    if (host_by_name.size() == Fabric(plan).node_ends.size()) {
        for (End& end : plan.ends) {
            end.host = names[end.rank];
        }
    }
}

Plan make_plan(mpi::World& world, const Request& request, const RunInfo& run) {
    Plan plan = request.plan;
    plan.between = request.between.value_or(
        run.hardware.nodes.size() > 1 ? Between::nodes : (plan.is_on_device ? Between::gpus : Between::ranks));
    Hardware hardware = run.hardware;
    if (!plan.uses_nccl) {
        steer_to_nics(hardware, run.placements, world.gather(environment("UCX_NET_DEVICES").value_or("")));
    }
    world.agree([&] { choose_ends(plan, run.placements, hardware, request.rails); });
    take_slurm_names(world, plan);
    return plan;
}

// Rank 0's part: it chooses the rounds, and keeps, judges and shows what they give.
class Leader {
  public:
    Leader(const Request& request, const Fabric& fabric, const RunInfo& run) : request_(request), fabric_(fabric) {
        if (!request.exclude_path.empty()) {
            require_host_list(request.exclude_path);
        }
        if (!request.options.common.results_path.empty()) {
            file_.emplace(request.options.common.results_path, run);
            write_plan(write_, fabric.plan);
        }
        const std::size_t idle = run.placements.size() - fabric.size();
        print(comment_lines({concat("Fabmark " PACKAGE_VERSION ": ", counted(fabric.plan.rounds, "round"), " of pairs",
                                    idle > 0 ? concat("; ", counted(idle, "rank"), " of ", run.placements.size(),
                                                      " left out (see --rails)")
                                             : "")}) +
              comment_lines(run.notes) + comment_lines(remarks_on_hardware(run.hardware)));
    }

    int lead(Rounds& rounds) {
        const References& references = request_.hints.references;
        const Investigation investigation =
            investigate(fabric_, log_, references,
                        [&](const Round& round, bool is_retest) { return measure(rounds, round, is_retest); });
        const Diagnosis diagnosis = diagnose(investigation, log_, references);
        print(text_of(account_of(fabric_, log_, diagnosis)));
        if (file_) {
            write_diagnosis(write_, diagnosis, fabric_.plan);
            file_->end(log_.wrong_data.empty() ? "ok" : "fail", log_.wrong_data);
        }
        if (!request_.exclude_path.empty()) {
            write_host_list(request_.exclude_path, diagnosis.excluded);
        }
        const int status = status_of(diagnosis.verdict);
        print(request_.launching.part ? concat(closing, status, '\n') : "");
        return status;
    }

  private:
    std::vector<Test> measure(Rounds& rounds, const Round& round, bool is_retest) {
        constexpr double progress_every_s = 10;
        const bool has_rails = fabric_.plan.between == Between::nodes && fabric_.node_ends.size() < fabric_.size();
        const std::string name =
            is_retest ? concat("round ", log_.retest_rounds + 1, " of the retests")
                      : concat("round ", log_.survey_rounds + 1, " of ", fabric_.plan.rounds,
                               has_rails ? concat(", on rail ", fabric_.plan.ends[round[0].first].rail) : "");
        if (seconds_since(last_progress_) > progress_every_s) {
            print(concat("# At ", name, ", after ", fixed(seconds_since(start_), 0), " s\n"));
            last_progress_ = now();
        }
        std::string wrong_data;
        std::vector<Test> tests = rounds.lead(round, name, wrong_data);
        log_.wrong_data = log_.wrong_data.empty() ? wrong_data : log_.wrong_data;
        if (file_) {
            write_round(write_, tests, is_retest, wrong_data);
        }
        return tests;
    }

    const Request& request_;
    const Fabric& fabric_;
    Log log_{fabric_.plan};
    std::optional<ResultsFile> file_;
    Write write_ = [this](Text kind, const OwnFields& fields) { file_->add_own(kind, fields); };
    Instant start_ = now();
    Instant last_progress_ = start_;
};

int run(mpi::World& world, const mpi::Library& library, const Request& request, RankGpu& gpu, const Toolbox& toolbox) {
    const Options& options = request.options;
    Memory& memory = mpi::Job{world, options, gpu}.memory();
    const RunInfo launch = describe_launch(world, gpu, toolbox, options.common.label);
    const Plan plan = make_plan(world, request, launch);
    const Fabric fabric(plan);
    if (plan.uses_nccl && plan.between == Between::nodes) {
        // Where NVLink joins the nodes, NCCL would use no NIC.
        setenv("NCCL_MNNVL_ENABLE", "0", 0);
    }
    if (plan.is_on_device && !plan.uses_nccl) {
        world.try_sending_from(memory);
    }
    const bool takes_part = std::any_of(plan.ends.begin(), plan.ends.end(),
                                        [&](const End& end) { return static_cast<int>(end.rank) == world.rank(); });
    const std::uint64_t bytes = takes_part ? buffer_bytes(options) : 0;
    Demand demand;
    demand.add(memory.place(), 2 * bytes);
    require_memory(world, demand, gpu.in_use());
    std::array<Buffer, 2> buffers;
    std::optional<Leader> leader;
    world.agree([&] {
        buffers = {Buffer(memory, bytes), Buffer(memory, bytes)};
        if (world.rank() == 0) {
            leader.emplace(request, fabric, launch);
        }
    });

    const MakeCases cases =
        plan.uses_nccl ? toolbox.nccl->pair_cases : make_cases<mpi::BlockingLink, mpi::WindowLink<false>>;
    const Equipment equipment{library, options, gpu, cases, buffers[0].start(), buffers[1].start()};
    Rounds rounds(world, fabric, equipment, request.patience_s);
    int status = status::pass;
    if (leader) {
        status = leader->lead(rounds);
        if (rounds.has_lost_a_message()) {
            mpi::abort_job("", status);
        }
        rounds.dismiss();
    } else {
        rounds.follow();
    }
    return request.launching.part ? status::pass : static_cast<int>(world.max(status));
}

}  // namespace
}  // namespace pairs

int pairs_main(const Words& words, const Toolbox& toolbox) {
    pairs::Request request;
    RankGpu gpu;
    mpi::Startup startup{"fabmark pairs", request.options.common.watchdog_s};
    const auto read = [&]() -> std::optional<int> {
        if (!pairs::read_request(words, request)) {
            return status::pass;
        }
        if (request.plan.uses_nccl) {
            hand_over_to_nccl(toolbox, "pairs", words);
            if (toolbox.nccl == nullptr) {
                throw Error(no_nccl);
            }
        }
        if (request.launching.is_driver() && request.launching.ranks > 0) {
            return pairs::drive(request.launching, words);
        }
        startup.watchdog_s = request.options.common.watchdog_s;
        if (request.plan.is_on_device) {
            startup.before_start = [&] { gpu.open(); };
        }
        return std::nullopt;
    };
    return read_then_run(
        startup, read,
        [&](mpi::World& world, const mpi::Library& library) {
            return pairs::run(world, library, request, gpu, toolbox);
        },
        [&](const mpi::Library& library) { pairs::require_neighbors(library, request); });
}

}  // namespace fabmark::command
