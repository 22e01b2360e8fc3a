#pragma once

#include <optional>
#include <vector>

#include "util/pattern/perf_programs.hpp"
#include "xccl/collective/collective.hpp"
#include "xccl/device/kernels.hpp"
#include "xccl/runtime/communicator.hpp"

// What the options of a *_perf program ask of NCCL.
namespace fabmark::perf {

struct Binding {
    xccl::Enqueue enqueue;
    int steps = 1;  // each is a group call of its own
};

Binding binding_of(const Program& program, const Options& options, int ranks);

xccl::CommConfig comm_config(const Options& options);

// Throws, naming the version that is needed, if this NCCL lacks something that the options ask for.
void require_features(const Program& program, const Options& options);

// Empty without -D. Throws if the program has no such kernel.
std::optional<xccl::kernels::Choice> device_kernel(const Program& program, const Options& options);

// `all` leaves out the types that cannot run. One that is asked for by name is an error.
std::vector<DataType> runnable_types(const Program& program, const Options& options, int compute_capability);

}  // namespace fabmark::perf
