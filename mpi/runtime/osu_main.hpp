#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpi/runtime/program.hpp"

namespace fabmark::mpi {

// The main of a binary that holds many programs. The name that it is called by chooses one; under any other name,
// the first argument does, and --list prints the choices. `versions` is as for run_program().
int osu_main(const Catalogue& catalogue, std::vector<std::string> words,
             const std::map<std::string, std::string>& versions = {});

}  // namespace fabmark::mpi
