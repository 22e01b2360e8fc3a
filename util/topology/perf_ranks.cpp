#include "util/topology/perf_ranks.hpp"

#include <algorithm>
#include <map>

#include "util/error.hpp"

namespace fabmark::perf {

Membership membership_of(int process, int processes, const Split& split) {
    Membership own{.color = split.color_of(process), .leader = process, .smallest_size = processes};
    std::map<std::uint32_t, int> sizes;
    for (int other = 0; other < processes; ++other) {
        const std::uint32_t color = split.color_of(other);
        ++sizes[color];
        if (color == own.color && other < process) {
            own.leader = std::min(own.leader, other);
            ++own.position;
        }
    }
    own.size = sizes[own.color];
    for (const auto& group : sizes) {
        own.smallest_size = std::min(own.smallest_size, group.second);
        own.largest_size = std::max(own.largest_size, group.second);
    }
    return own;
}

std::vector<int> choose_gpus(const GpuRequest& request) {
    // Wrapping round gives a task its own GPUs where Slurm shows it only those. True sharing shows later, by UUID.
    const int first = request.first.value_or(request.local_process * request.wanted % request.visible);
    if (first + request.wanted > request.visible && !(request.may_share && first < request.visible)) {
        throw Error("Invalid number of GPUs: ", first + request.wanted, " requested but only ", request.visible,
                    " were found. Lower -g, -t, NCCL_TESTS_DEVICE or the processes on a node, or check "
                    "CUDA_VISIBLE_DEVICES");
    }
    std::vector<int> indices;
    for (int i = 0; i < request.wanted; ++i) {
        indices.push_back((first + i) % request.visible);
    }
    return indices;
}

}  // namespace fabmark::perf
