#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/options/perf_variables.hpp"

// Where a process of a *_perf program stands: in which group, and on which GPUs.
namespace fabmark::perf {

// Counted in processes.
struct Membership {
    std::uint32_t color = 0;
    int leader = 0;    // the group's first process
    int position = 0;  // this process's, in the group
    int size = 1;
    int smallest_size = 1;
    int largest_size = 1;
};

Membership membership_of(int process, int processes, const Split& split);

struct GpuRequest {
    int local_process = 0;  // how many earlier processes are on this host
    int wanted = 1;
    int visible = 1;
    std::optional<int> first{};
    bool may_share = false;  // NCCL accepts several ranks of one process on a GPU
};

// The indices of a process's GPUs. Throws if there are too few.
std::vector<int> choose_gpus(const GpuRequest& request);

}  // namespace fabmark::perf
