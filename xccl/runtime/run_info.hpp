#pragma once

#include <string>
#include <vector>

#include "mpi/runtime/run_info.hpp"
#include "xccl/runtime/api.hpp"

namespace fabmark::xccl {

// As mpi::describe_run(), with the versions of NCCL and of the GPU's runtime.
inline RunInfo describe_run(Team& team, const CommonOptions& options, std::vector<Placement> placements,
                            std::vector<std::string> notes) {
    RunInfo run{options.label, std::move(placements), library_versions(), std::move(notes)};
    if (team.rank() == 0) {
        run.versions[std::string(accelerator_name())] = accelerator_versions();
    }
    return mpi::describe_run(team, std::move(run), !options.results_path.empty());
}

}  // namespace fabmark::xccl
