#pragma once

#include <string>
#include <vector>

#include "util/pattern/perf_programs.hpp"

namespace fabmark::perf {

// The main of a *_perf program. `words` is its command line, with its name.
int perf_main(const Program& program, const std::vector<std::string>& words);

}  // namespace fabmark::perf
