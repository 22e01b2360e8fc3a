#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/measure/summary.hpp"
#include "util/options/perf_options.hpp"

// What a *_perf program has to tell.
namespace fabmark::perf {

// One GPU of the job.
struct Device {
    std::uint32_t group = 0;
    int pid = 0;
    std::string host;
    int index = 0;
    std::string pci_address;  // as CUDA gives it
    std::string name;

    [[nodiscard]] std::string short_host() const { return host.substr(0, host.find('.')); }
    [[nodiscard]] std::string bus_id() const;  // domain, bus and device
};

struct Opening {
    std::vector<std::string> words;  // the command line
    std::string program;
    int header_version = 0;  // NCCL's
    int library_version = 0;
    std::vector<Device> devices;
};

// The statistics of -I, in microseconds for one operation.
struct IterationStats {
    double min, max, mean, p50, p95, p99, deviation;

    // Leaves out the first `skipped` samples.
    IterationStats(const std::vector<double>& samples_s, std::uint64_t skipped);

    [[nodiscard]] double variation_percent() const { return mean > 0 ? 100 * deviation / mean : 0; }
};

// One size in one placement. Times are those of one operation.
struct Figures {
    double seconds = 0;  // over the ranks as -a says
    double enqueue_s = 0;
    double own_s = 0;
    Summary summary{};
    double algbw_gbps = 0;
    double busbw_gbps = 0;
    std::optional<std::uint64_t> wrong_elements{};         // empty if unchecked
    std::vector<double> samples_s{};                       // with -I: each iteration on its slowest GPU
    std::vector<std::vector<double>> process_samples_s{};  // the same for each process, if -J wants them

    [[nodiscard]] double shown_us(const Options& options) const {
        return (options.cpu_time ? enqueue_s : seconds) * 1e6;
    }
};

struct TableRow {
    std::uint64_t bytes = 0;
    std::uint64_t count = 0;
    DataType type = DataType::float32;
    Reduction reduction = Reduction::none;
    int root = -1;
    std::array<Figures, 2> placements{};  // out of place, then in place
};

struct MemoryUse {
    std::int64_t init_bytes = 0;
    std::int64_t buffer_bytes = 0;
    std::int64_t collective_bytes = 0;
};

struct Closing {
    std::uint64_t failed_checks = 0;
    double mean_busbw_gbps = 0;
    std::optional<bool> is_fast_enough{};  // empty if no least bandwidth is set
    std::string nccl_error{};
    MemoryUse memory{};
};

// "2025-01-31 23:59:59".
std::string local_time();

}  // namespace fabmark::perf
