#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "util/measure/perf_figures.hpp"
#include "util/validate/validator.hpp"
#include "xccl/perf/binding.hpp"
#include "xccl/perf/rig.hpp"

namespace fabmark::perf {

// What stays the same through one sweep over the sizes.
struct Variant {
    DataType type;
    Reduction reduction;
    int root;
};

// A reduction as one communicator knows it.
class ReductionHandle {
  public:
    ReductionHandle(const Lane& lane, DataType type, Reduction reduction);
    ReductionHandle(const ReductionHandle&) = delete;
    ReductionHandle& operator=(const ReductionHandle&) = delete;
    ~ReductionHandle();

    [[nodiscard]] ncclRedOp_t handle() const { return handle_; }

  private:
    const xccl::Communicator& comm_;
    ncclRedOp_t handle_ = ncclSum;
    bool is_created_;
};

// The program's operation at one size and placement, on all the lanes of one thread. Every thread makes the same calls.
class Operation {
  public:
    // `loads` has an entry for each of the thread's GPUs.
    Operation(Team& team, const Rig& rig, const Request& request, const Variant& variant,
              const std::vector<Load>& loads, bool in_place);

    void warm_up() const;
    [[nodiscard]] Timing time() const;

    // Runs one iteration on fresh data, in the way that it was timed, and adds what it finds to `checked`.
    void check(std::uint64_t seed, Checked& checked) const;

  private:
    // `count` operations in each lane, from the `first` of its buffers' slots on.
    void enqueue(std::uint64_t first, std::uint64_t count) const;
    void wait() const;
    void after_iteration(double& untimed_s) const;

    template <class Body>
    std::deque<xccl::Graph> capture(Body body) const;

    Team& team_;
    const Rig& rig_;
    const Options& options_;
    Binding binding_;
    Content kind_;
    std::uint64_t slot_bytes_;
    std::uint64_t slots_;
    std::deque<ReductionHandle> reductions_;
    std::vector<xccl::Operands> operands_;  // by lane, at the first slot
};

}  // namespace fabmark::perf
