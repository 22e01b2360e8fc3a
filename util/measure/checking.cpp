#include "util/measure/checking.hpp"

#include <algorithm>

#include "util/measure/activity.hpp"

namespace fabmark {

std::uint64_t checks_wanted(const Options& options, const Work& work, std::uint64_t timed) {
    // A wrong result of a few bytes can be right by chance.
    constexpr std::uint64_t telling_bytes = 8;
    // However few iterations were enough for the figure, a fault in one call of ten must show.
    constexpr std::uint64_t telling_calls = 20;
    if (!options.common.check) {
        return 0;
    }
    if (!options.thorough_check) {
        const std::uint64_t each =
            work.message_bytes == 0 ? 1 : (telling_bytes + work.message_bytes - 1) / work.message_bytes;
        return each * std::min(work.turns, timed);
    }
    const std::uint64_t calls = options.vary_window ? 1 : options.window;
    return options.iterations ? timed : std::max(timed, (telling_calls + calls - 1) / calls);
}

Checks check_case(Team& team, Case& checked_case, const Options& options, std::uint64_t operations,
                  std::uint64_t& seed) {
    constexpr std::uint64_t longest_round = 64;
    Checks checks;
    while (checks.operations < operations && !checks.failed) {
        const std::uint64_t round = std::clamp<std::uint64_t>(checks.operations, 1, longest_round);
        for (const std::uint64_t end = std::min(operations, checks.operations + round); checks.operations < end;
             ++checks.operations) {
            if (options.thorough_check && options.unchecked_repeats > 0) {
                checked_case.run({.untimed = options.unchecked_repeats});
            }
            auto mismatch = checked_case.check(++seed, options.thorough_check);
            if (mismatch && !checks.own_mismatch) {
                checks.own_mismatch = std::move(mismatch);
                checks.own_operation = checks.operations;
            }
            activity().note_progress();
        }
        checks.failed = team.max(checks.own_mismatch ? 1 : 0) > 0;
    }
    return checks;
}

}  // namespace fabmark
