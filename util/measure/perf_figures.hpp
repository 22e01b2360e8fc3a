#pragma once

#include <vector>

#include "util/measure/team.hpp"
#include "util/pattern/perf_programs.hpp"
#include "util/result/perf_row.hpp"

namespace fabmark::perf {

// What one thread measured at one size and placement, for one operation.
struct Timing {
    double seconds = 0;
    double enqueue_s = 0;
    std::vector<double> samples_s{};  // with -I: each iteration on its slowest GPU
};

// Collective, over every thread of the job. Leaves out the result of the checks.
Figures figures_of(Team& threads, const Options& options, const Load& load, const Timing& own);

}  // namespace fabmark::perf
