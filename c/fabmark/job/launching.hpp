#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "c/fabmark/common/command.hpp"

// -n, with which a subcommand starts the launcher itself.
namespace fabmark::command {

// One launch whose ranks end with 0, and tell their outcome in a closing line.
struct FollowedLaunch {
    std::string subcommand;
    Words words;

    // Gets each line of the output, and returns whether it is the closing one.
    std::function<bool(std::string_view)> on_line;

    std::uint64_t part = 0;
    std::string name = "the launch";
    bool may_abort = true;  // after its closing line
};

struct Launching {
    std::uint64_t ranks = 0;  // 0 without -n
    Words launcher{};
    std::optional<std::uint64_t> part{};  // set in the launches that Fabmark starts

    std::vector<Option> options();

    // Whether this process is to start launches, and not to be a rank. Throws for -n under a launcher.
    [[nodiscard]] bool is_driver() const;

    // The command for one launch of this binary with the same words.
    [[nodiscard]] Words command(const char* subcommand, const Words& words, std::uint64_t number) const;

    // Returns the launcher's status. Throws if the launch did not finish.
    int follow(const FollowedLaunch& followed) const;
};

}  // namespace fabmark::command
