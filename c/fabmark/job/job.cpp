#include "c/fabmark/job/job.hpp"

#include "mpi/runtime/run_info.hpp"
#include "util/error.hpp"
#include "util/output.hpp"
#include "util/process.hpp"
#include "util/topology/launcher.hpp"

namespace fabmark::command {
namespace {

#ifdef HAVE_NCCL
constexpr bool build_has_nccl = true;
#else
constexpr bool build_has_nccl = false;
#endif

}  // namespace

int job_main(const Words& words, const NcclParts* nccl) {
    const std::map<std::string, int (*)(const Words&, const Toolbox&)> mains{
        {"list", list_main},   {"info", info_main}, {"run", run_main},
        {"pairs", pairs_main}, {"burn", burn_main}, {"accept", accept_main}};
    if (words.empty() || !mains.contains(words[0])) {
        print_error("This is a part of the fabmark command; start that instead.\n");
        return status::unable;
    }
    return run_guarded("fabmark " + words[0], [&] {
        return mains.at(words[0])({words.begin() + 1, words.end()}, Toolbox(nccl));
    });
}

void hand_over_to_nccl(const Toolbox& toolbox, const char* subcommand, const Words& words) {
    if (build_has_nccl && toolbox.nccl == nullptr) {
        Words command{own_binary("fabmark-job-nccl"), subcommand};
        command.insert(command.end(), words.begin(), words.end());
        replace_process(command);
    }
}

int read_then_run(mpi::Startup& startup, const std::function<std::optional<int>()>& read,
                  const std::function<int(mpi::World&, const mpi::Library&)>& body,
                  const std::function<void(const mpi::Library&)>& before_collectives) {
    startup.failure_status = status::unable;
    return mpi::run_unless_refused(startup, read, body, before_collectives);
}

RunInfo describe_ranks(mpi::World& world, std::vector<Placement> placements, const Toolbox& toolbox,
                       const std::string& label) {
    RunInfo run{label, std::move(placements), {}, {}};
    if (toolbox.nccl != nullptr) {
        run.versions = toolbox.nccl->versions;
    }
    return mpi::describe_run(world, std::move(run));
}

RunInfo describe_launch(mpi::World& world, RankGpu& gpu, const Toolbox& toolbox, const std::string& label) {
    RunInfo run = describe_ranks(world, gather_placements(world, gpu.opened()), toolbox, label);
    gpu.add_versions(run.versions);
    return run;
}

}  // namespace fabmark::command
