#pragma once

#include "util/measure/team.hpp"

namespace fabmark {

// Collective. How long a cache line takes from the core of rank 0 to that of rank 1, with no library between. It shows
// when a hypervisor has moved the cores, which changes every figure within the node. Known only on rank 0, and 0 if
// the two share no memory or take turns on one core.
double core_to_core_ns(Team& team);

}  // namespace fabmark
