#pragma once

#include "mpi/runtime/program.hpp"

namespace fabmark::mpi {

void add_point_to_point_programs(Catalogue& catalogue);
void add_collective_programs(Catalogue& catalogue);
void add_one_sided_programs(Catalogue& catalogue);

// Every MPI program but the two that time the start of a job.
inline Catalogue catalogue() {
    Catalogue all;
    add_point_to_point_programs(all);
    add_collective_programs(all);
    add_one_sided_programs(all);
    return all;
}

}  // namespace fabmark::mpi
