#pragma once

#include <cstdint>
#include <optional>

#include "util/measure/case.hpp"
#include "util/measure/team.hpp"
#include "util/options/options.hpp"

namespace fabmark {

struct Checks {
    std::uint64_t operations = 0;
    bool failed = false;  // on any rank

    // What this rank found, and in which checked operation.
    std::optional<Mismatch> own_mismatch{};
    std::uint64_t own_operation = 0;
};

// How many operations to check after `timed` were timed.
std::uint64_t checks_wanted(const Options& options, const Work& work, std::uint64_t timed);

// Collective. All ranks stop soon after any of them finds wrong data. `seed` advances with each operation.
Checks check_case(Team& team, Case& checked_case, const Options& options, std::uint64_t operations,
                  std::uint64_t& seed);

}  // namespace fabmark
