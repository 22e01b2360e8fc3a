#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "util/topology/nccl_log.hpp"
#include "xccl/perf/operation.hpp"

namespace fabmark::perf {

// One thread's part in a *_perf program: every type, reduction, root, cycle and size.
class Sweeps {
  public:
    Sweeps(ThreadTeam& team, const Request& request, NcclLog& log) : team_(team), request_(request), log_(log) {}

    // Collective. False after wrong data, or too little bandwidth.
    bool run();

  private:
    void plan();
    Setting describe();
    [[nodiscard]] std::vector<std::string> notes() const;
    [[nodiscard]] std::vector<Load> loads(const Variant& variant, std::uint64_t bytes) const;
    void fill_buffers(const Variant& variant) const;
    void sweep(const Variant& variant, Report& report);
    void measure(const Variant& variant, std::uint64_t bytes, Report& report);

    ThreadTeam& team_;
    const Request& request_;
    const Options& options_ = request_.options;
    NcclLog& log_;
    std::optional<Rig> rig_;
    std::vector<Workload> workloads_;  // by GPU
    std::vector<Variant> variants_;
    std::uint64_t seed_ = 0;
};

}  // namespace fabmark::perf
