#pragma once

#include "mpi/runtime/program.hpp"

namespace fabmark::mpi {

// osu_latency_mt: a ping-pong whose iterations are dealt in turn to the threads of each side.
std::unique_ptr<Benchmark> make_threaded_ping_pong(const Job& job);

}  // namespace fabmark::mpi
