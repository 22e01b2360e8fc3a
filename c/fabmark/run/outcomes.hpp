#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/result/row.hpp"

// What a launch prints of its tests. Every line starts with '#', so the tables between them still read as a log.
namespace fabmark::command {

struct Outcome {
    enum class Kind : std::uint8_t { passed, failed, stopped, skipped };

    std::string name;
    Kind kind = Kind::passed;
    std::string reason{};
    std::optional<Row> first{};
    std::optional<Row> last{};
    double seconds = 0;
};

struct Tally {
    std::array<std::uint64_t, 4> counts{};  // by Outcome::Kind

    // The line that ends a launch, and the same read back by the process that has started the launcher.
    [[nodiscard]] std::string line(double seconds) const;
    static std::optional<Tally> read(std::string_view line);

    [[nodiscard]] int status() const;
};

std::string announcement(std::size_t number, std::size_t count, const std::string& title);

// The test that an announcement names. Empty for any other line.
std::string announced_in(std::string_view line);

std::string summary_text(const std::vector<Outcome>& outcomes);

}  // namespace fabmark::command
