#pragma once

#include <map>
#include <string>

#include "mpi/runtime/program.hpp"

namespace fabmark::mpi {

// Runs one program in a started job, prints its table and stores its results. `versions` names the libraries that
// it uses besides MPI and the GPU's. Returns false if wrong data was found.
bool run_program(const Program& program, const Job& job, const std::string& called_as,
                 std::map<std::string, std::string> versions);

}  // namespace fabmark::mpi
