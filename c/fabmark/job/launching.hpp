#pragma once

#include <cstdint>

#include "c/fabmark/common/command.hpp"

// -n, with which a subcommand starts the launcher itself.
namespace fabmark::command {

struct Launching {
    std::uint64_t ranks = 0;  // 0 without -n
    Words launcher{};
    std::optional<std::uint64_t> part{};  // set in the launches that Fabmark starts

    std::vector<Option> options();

    // Whether this process is to start launches, and not to be a rank. Throws for -n under a launcher.
    [[nodiscard]] bool is_driver() const;

    // The command for one launch of this binary with the same words.
    [[nodiscard]] Words command(const char* subcommand, const Words& words, std::uint64_t number) const;
};

}  // namespace fabmark::command
