#pragma once

#include "mpi/runtime/program.hpp"

namespace fabmark::mpi {

// osu_partitioned_latency: a ping-pong of partitioned messages, timed as an overlap test. Empty if the MPI library
// has no partitioned calls.
MakeBenchmark partitioned_ping_pong();

}  // namespace fabmark::mpi
