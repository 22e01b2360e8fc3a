#pragma once

#include <cstdint>

// The most that a user may ask for. The pages of doc/ list the same values.
namespace fabmark::limits {

constexpr std::uint64_t message_bytes = 1ULL << 40;
constexpr std::uint64_t iterations = 100'000'000;
constexpr std::uint64_t window = 1ULL << 15;  // MPICH runs out of requests at twice this
constexpr std::uint64_t ranks = 1ULL << 22;
constexpr std::uint64_t test_calls = 1'000'000;
constexpr std::uint64_t partitions = 1ULL << 16;
constexpr std::uint64_t workers = 127;
constexpr std::uint64_t check_repeats = 10;
constexpr std::uint64_t percentiles = 16;
constexpr std::uint64_t grid_dimensions = 16;
constexpr std::uint64_t array_elements = 1ULL << 28;
constexpr std::uint64_t watchdog_seconds = 1'000'000;
constexpr std::uint64_t label_bytes = 1024;
constexpr std::uint64_t input_file_bytes = 64ULL << 20;
constexpr std::uint64_t logged_mismatches = 100'000;
constexpr std::uint64_t process_gpus = 128;
constexpr std::uint64_t lanes = 32;
constexpr std::uint64_t sweep_sizes = 1'000'000;
constexpr std::uint64_t gpu_iterations = 100'000;
constexpr std::uint64_t json_samples = 1'000'000;
constexpr std::uint64_t stored_rows = 20'000'000;  // these three, of what one argument of `fabmark` names
constexpr std::uint64_t stored_launches = 1'000'000;
constexpr std::uint64_t stored_series = 200'000;
constexpr std::uint64_t record_values = 2'000'000;
constexpr std::uint64_t nesting = 32;  // of JSON and TOML
constexpr std::uint64_t toml_bytes = 1ULL << 20;
constexpr std::uint64_t toml_line_bytes = 4096;
constexpr std::uint64_t tests_in_a_run = 10'000;
constexpr std::uint64_t repeats = 10'000;
constexpr std::uint64_t paired_ranks = 250'000;  // these two, of one run of `fabmark pairs`
constexpr std::uint64_t pairs = 10'000'000;
constexpr std::uint64_t stored_node_gpus = 4096;

}  // namespace fabmark::limits
