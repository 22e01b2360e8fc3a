#include "util/topology/launcher.hpp"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "util/text.hpp"

namespace fabmark {
namespace {

std::optional<int> count_named(const char* name) {
    const auto count = count_in(environment(name).value_or(""));
    return count && *count <= INT_MAX ? std::optional(static_cast<int>(*count)) : std::nullopt;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

std::string host_name() {
    std::array<char, 256> buffer{};
    gethostname(buffer.data(), buffer.size() - 1);
    return buffer.data();
}

std::string short_host_name() {
    const std::string name = host_name();
    return name.substr(0, name.find('.'));
}

std::optional<int> local_rank() {
    // Slurm's come after those of the MPI launchers, whose ranks inherit them from the batch script.
    for (const char* name : {"MV2_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
                             "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "JSM_NAMESPACE_LOCAL_RANK",
                             "SLURM_LOCALID", "SLURM_PROCID", "LOCAL_RANK"}) {
        if (const auto rank = count_named(name)) {
            return rank;
        }
    }
    return std::nullopt;
}

std::optional<Launch> launch() {
    struct Variables {
        const char* launcher;
        const char* remedy;
        const char* tasks;
        const char* task;
    };
    constexpr const char* use_own = "use the launcher that came with the MPI library, or srun --mpi=pmix or --mpi=pmi2";
    constexpr std::array launchers{
        Variables{"mpirun_rsh", use_own, "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK"},
        Variables{"mpirun_rsh", use_own, "MVP_COMM_WORLD_SIZE", "MVP_COMM_WORLD_RANK"},
        Variables{"Open MPI's launcher", use_own, "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
        Variables{"the launcher", use_own, "PMI_SIZE", "PMI_RANK"},
        Variables{"srun", "try srun --mpi=pmix or srun --mpi=pmi2; srun --mpi=list shows the choices",
                  "SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
    };
    for (const Variables& variables : launchers) {
        if (const auto tasks = count_named(variables.tasks)) {
            return Launch{variables.launcher, variables.remedy, *tasks, count_named(variables.task).value_or(0),
                          !environment("SLURM_STEP_NUM_TASKS")};
        }
    }
    return std::nullopt;
}

}  // namespace fabmark
