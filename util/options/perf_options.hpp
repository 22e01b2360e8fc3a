#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/options/common_options.hpp"
#include "util/validate/content.hpp"

// The command line of the *_perf programs, which is that of nccl-tests. Each enumeration has its option's numbers.
namespace fabmark::perf {

enum class Average : std::uint8_t { first_rank, mean, min, max };
enum class Blocking : std::uint8_t { no, wait_and_barrier, wait, wait_and_untimed_barrier };
enum class Registration : std::uint8_t { none, buffers, windows };

constexpr int every_root = -1;

struct Options {
    CommonOptions common{};
    bool help = false;
    bool version = false;

    int threads = 1;
    int gpus = 1;  // of each thread

    std::uint64_t min_bytes = 32 << 20;
    std::uint64_t max_bytes = 32 << 20;
    std::uint64_t step_bytes = 1 << 20;
    std::uint64_t step_factor = 1;
    std::vector<DataType> types{DataType::float32};
    std::vector<Reduction> reductions{Reduction::sum};
    int root = 0;
    std::uint64_t cycles = 1;  // 0: no end

    std::uint64_t iterations = 20;
    std::uint64_t aggregated = 1;
    std::uint64_t warmup = 1;
    std::uint64_t checks = 1;
    Blocking blocking = Blocking::no;
    std::uint64_t graph_launches = 0;
    std::uint64_t timeout_s = 0;

    bool parallel_init = false;
    bool nonblocking = false;
    bool null_stream = false;
    int streams = 1;  // of each communicator
    int communicators = 1;
    std::optional<int> cta_policy{};
    std::optional<int> traffic_class{};
    bool cuda_malloc = false;
    Registration registration = Registration::none;
    std::uint64_t unalign = 0;
    bool send_recv = false;
    int device_kernel = 0;
    int device_blocks = 16;
    std::vector<int> grid{};

    Average average = Average::mean;
    bool cpu_time = false;
    bool timestamps = false;
    bool memory_report = false;
    bool per_iteration = false;
    std::uint64_t skipped_iterations = 0;
    std::string json_path{};

    [[nodiscard]] int process_gpus() const { return threads * gpus; }

    // A lane is a stream with a communicator and two buffers. An iteration runs `aggregated` operations in each.
    [[nodiscard]] int lanes() const { return streams * communicators; }
    [[nodiscard]] std::uint64_t iteration_operations() const {
        return aggregated * static_cast<std::uint64_t>(lanes());
    }

    // The requested sizes, from min_bytes up to max_bytes. 0 is followed by one element.
    [[nodiscard]] std::vector<std::uint64_t> sizes(DataType type) const;
};

std::vector<Option> option_table(Options& options);

// `words` is the command line without the program's name.
Options parse_options(const std::vector<std::string>& words);

std::string usage(const std::string& program);

// As in -d and -o. Reduction::none is "none".
std::string word_of(DataType type);
std::string word_of(Reduction reduction);

// A whole number as parse_number() reads it, or as C writes it in hexadecimal, octal or binary.
std::uint64_t parse_integer(std::string_view text, std::uint64_t least, std::uint64_t most);

}  // namespace fabmark::perf
