#pragma once

#include <cstdint>

#include "c/fabmark/job/launching.hpp"
#include "c/fabmark/run/plan.hpp"

namespace fabmark::command {

// Starts a launch for each part, `repeats` times over, and passes on their output. On a terminal it shows a progress
// bar. Returns the exit status.
int drive_launches(const Launching& launching, const Words& words, const std::vector<Part>& parts,
                   std::uint64_t repeats);

}  // namespace fabmark::command
