#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/import/stored.hpp"

// The rows of nccl-tests, whose columns have changed over the years.
namespace fabmark {

struct NcclRow {
    std::string type;
    std::string op;    // "none" where the table has no such column
    std::string root;  // empty for a collective without one
    bool has_op = false;
    double algbw_gbps = 0;
    std::array<Reading, 2> placements{};  // out of place, then in place
};

// Size, count and a word, which no later part of a row looks like.
bool starts_nccl_row(const std::vector<std::string>& words);

// `labels` are those of the header; with none, the row's own shape decides. Empty unless it is whole, and its time and
// bandwidth agree.
std::optional<NcclRow> read_nccl_row(std::vector<std::string> words, std::vector<std::string> labels);

// The programs that could have printed these rows, by their columns and bus factor. `ranks` is 0 if unknown.
std::vector<std::string> programs_that_fit(const std::vector<NcclRow>& rows, std::uint64_t ranks);

}  // namespace fabmark
