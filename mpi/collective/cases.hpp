#pragma once

#include <memory>

#include "mpi/collective/collective.hpp"
#include "mpi/runtime/world.hpp"
#include "util/measure/collective_case.hpp"

namespace fabmark::mpi {

// One form of one collective in one job.
struct CollectiveSetup {
    const Collective& collective;
    Mode mode;
    World& world;
    MPI_Comm comm;
    CollectivePlan plan;
    BusyLoop& busy;
};

// Throws if the counts or offsets of the point are too large for this MPI library.
void require_expressible(const CollectiveSetup& setup, const Point& point);

std::unique_ptr<Case> make_collective_case(const CollectiveSetup& setup, const Point& point, Pointer send,
                                           Pointer recv);

}  // namespace fabmark::mpi
