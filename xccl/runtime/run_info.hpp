#pragma once

#include <string>
#include <vector>

#include "mpi/runtime/library.hpp"
#include "util/result/records.hpp"
#include "xccl/runtime/api.hpp"

namespace fabmark::xccl {

// Collective. What a results file says of a launch; whole only on the team's rank 0, which alone may call MPI here.
inline RunInfo describe_run(Team& team, const CommonOptions& options, std::vector<Placement> placements,
                            std::vector<std::string> notes) {
    RunInfo run{options.label, std::move(placements), library_versions(), std::move(notes)};
    if (team.rank() == 0) {
        run.versions["mpi"] = mpi::library_version();
        run.versions[std::string(accelerator_name())] = accelerator_versions();
    }
    for (std::string& remark : remarks_on_sharing(run.placements)) {
        run.notes.push_back(std::move(remark));
    }
    if (!options.results_path.empty()) {
        run.hardware = survey_hardware(team, run.placements);
    }
    return run;
}

}  // namespace fabmark::xccl
