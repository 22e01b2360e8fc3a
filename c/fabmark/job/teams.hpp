#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <functional>
#include <optional>

#include "mpi/runtime/world.hpp"
#include "util/measure/activity.hpp"

// Benchmarks that run on a part of a job.
namespace fabmark::command {

// While it lives, standard output goes nowhere.
class Silence {
  public:
    Silence() {
        const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
        dup2(nowhere, STDOUT_FILENO);
        close(nowhere);
    }
    Silence(const Silence&) = delete;
    Silence& operator=(const Silence&) = delete;
    ~Silence() {
        dup2(saved_, STDOUT_FILENO);
        close(saved_);
    }

  private:
    int saved_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
};

// Collective. The ranks with one `number` run `body` as a team, in their order. Those that have none, or are done,
// must not spin beside the rest. Those that have none cannot know how long to wait, so they leave a hang to the rest.
inline void run_in_teams(mpi::World& world, const mpi::Library& library, std::optional<int> number,
                         const std::function<void(mpi::World&)>& body) {
    mpi::Library some = library;
    PMPI_Comm_split(world.comm(), number.value_or(MPI_UNDEFINED), world.rank(), &some.comm);
    if (number) {
        PMPI_Comm_rank(some.comm, &some.rank);
        PMPI_Comm_size(some.comm, &some.size);
        {
            mpi::World team(some);
            body(team);
        }
        PMPI_Comm_free(&some.comm);
    }
    activity().set_phase("waiting for the ranks that run this test");
    activity().set_allowance_s(number ? 0 : INFINITY);
    world.rest_until_all_arrive();
    activity().set_allowance_s(0);
}

}  // namespace fabmark::command
