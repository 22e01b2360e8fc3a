#pragma once

#include <cstdint>

// The most that a user may ask for. doc/limits.md lists the same values.
namespace fabmark::limits {

constexpr std::uint64_t message_bytes = 1ULL << 40;
constexpr std::uint64_t iterations = 100'000'000;
constexpr std::uint64_t window = 1ULL << 16;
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

}  // namespace fabmark::limits
