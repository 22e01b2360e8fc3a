#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "util/measure/thread_team.hpp"
#include "util/result/perf_report.hpp"
#include "util/topology/perf_ranks.hpp"
#include "xccl/device/device_api.hpp"
#include "xccl/runtime/stream.hpp"

namespace fabmark::perf {

// One rank of NCCL.
struct Gpu {
    std::unique_ptr<Accelerator> accelerator;
    int world_rank;
    int rank;  // in its group
    std::deque<xccl::Communicator> comms{};

    [[nodiscard]] int index() const { return accelerator->info().index; }
};

// A stream of one GPU, with a communicator and two buffers.
struct Lane {
    Lane(std::size_t position, const Gpu& own_gpu, const xccl::Communicator& own_comm, const Options& options);

    std::size_t gpu_position;  // among the thread's GPUs
    const Gpu& gpu;
    const xccl::Communicator& comm;
    xccl::Stream stream;
    xccl::DeviceBuffer send;
    xccl::DeviceBuffer recv;
    std::optional<xccl::DeviceApi> device_api;
};

// All that one thread measures with. Calls that are not const are collective, over every thread of the job.
class Rig {
  public:
    // Opens the GPUs.
    Rig(ThreadTeam& team, const Request& request);

    // Starts the communicators, budgets and allocates the buffers, and registers them.
    void start();

    [[nodiscard]] const Membership& membership() const { return membership_; }
    [[nodiscard]] int group_ranks() const { return membership_.size * options_.process_gpus(); }
    [[nodiscard]] const std::deque<Gpu>& gpus() const { return gpus_; }
    [[nodiscard]] const std::deque<Lane>& lanes() const { return lanes_; }

    // The major number, of the oldest GPU of the job.
    int compute_capability();

    // Of the GPU that has used the most in each stage.
    MemoryUse memory_use();

  private:
    void open_gpus();
    void start_communicators();
    void budget_memory();
    void register_buffers();
    void start_device_api();
    [[nodiscard]] std::vector<double> free_bytes() const;

    ThreadTeam& team_;
    const Request& request_;
    const Options& options_;
    Membership membership_;
    std::deque<Gpu> gpus_;
    std::deque<Lane> lanes_;
    std::vector<std::vector<double>> free_bytes_;  // before the init, after it, and with the buffers; by GPU
};

}  // namespace fabmark::perf
