#pragma once

#include "mpi/runtime/program.hpp"

namespace fabmark::xccl {

// The osu_xccl_* programs.
mpi::Catalogue osu_catalogue();

}  // namespace fabmark::xccl
