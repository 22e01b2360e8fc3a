#pragma once

#include "mpi/runtime/library.hpp"
#include "util/result/records.hpp"

namespace fabmark::mpi {

// Collective. Adds to `run` what MPI and its placements tell, and the hardware if it `is_surveyed`, which is slow.
// Whole only on the team's rank 0, which alone may call MPI here.
inline RunInfo describe_run(Team& team, RunInfo run, bool is_surveyed = true) {
    if (team.rank() == 0) {
        run.versions["mpi"] = library_version();
    }
    for (std::string& remark : remarks_on_sharing(run.placements)) {
        run.notes.push_back(std::move(remark));
    }
    if (is_surveyed) {
        run.hardware = survey_hardware(team, run.placements);
    }
    return run;
}

}  // namespace fabmark::mpi
