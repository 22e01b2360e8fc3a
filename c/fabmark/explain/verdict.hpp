#pragma once

#include <cstdint>

#include "c/fabmark/explain/explanation.hpp"
#include "util/result/plateau.hpp"

namespace fabmark::command {

constexpr const char* sockets_cause =
    "NCCL fell back to sockets: it found no RDMA device or plugin. Check ibv_devinfo, NCCL_IB_HCA and NCCL_IB_DISABLE.";
constexpr const char* gpudirect_cause =
    "GPUDirect RDMA is off, so the data goes through host memory. Check nvidia-peermem or DMA-BUF, and "
    "NCCL_NET_GDR_LEVEL.";
constexpr const char* p2p_cause =
    "Some GPUs talk through host memory, not over NVLink. Check nvidia-smi topo -m and NCCL_P2P_DISABLE.";

// The rate at the large end of a curve.
struct Reached {
    double gb_per_s;
    std::uint64_t bytes;  // the largest size
    bool is_plateau;
};

// `rates` are in GB/s by size, and `plateau` is theirs.
Reached reached_in(const std::map<std::uint64_t, double>& rates, const Plateau& plateau);

// Healthy, review or fail, for a `share` of the expected rate.
Verdict grade_share(double share, double healthy_share, const References& references);

// Adds the arithmetic, the verdict, and for one that is not healthy the likely causes.
void judge(const Series& series, const StoredRun& run, const Reached& reached, const Hints& hints,
           Explanation& explanation);

}  // namespace fabmark::command
