#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "c/fabmark/run/outcomes.hpp"
#include "c/fabmark/run/plan.hpp"

namespace fabmark::command {

struct Session {
    const Toolbox& toolbox;
    CommonOptions common{};
    bool is_quiet = false;
    Part part{};
    std::map<std::string, RankGpu> gpus{};  // by back end, for those that the tests use
};

// Runs the tests of one launch, prints their tables and a summary, and stores their results. Collective.
Tally run_session(Session& session, mpi::World& world, const mpi::Library& library);

}  // namespace fabmark::command
