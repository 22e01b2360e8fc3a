#pragma once

#include <cstdint>
#include <memory>

#include "mpi/one-sided/epochs.hpp"
#include "mpi/runtime/job.hpp"
#include "util/measure/benchmark.hpp"

namespace fabmark::mpi {

// What an operation does to the two sides, which is all that checking it needs to know.
enum class Effect : std::uint8_t { put, get, add, fetch_and_add, compare_and_swap };

enum class Exclusive : std::uint8_t { never, with_lock_epochs, always };

struct RmaOperation {
    Effect effect;
    void (*time)(const Batch&, Epochs&);
    Exclusive exclusive = Exclusive::never;
};

template <class Call>
constexpr RmaOperation rma_operation(Effect effect, Call /*call*/, Exclusive exclusive = Exclusive::never) {
    return {effect, time_epochs<Call>, exclusive};
}

enum class RmaTest : std::uint8_t { latency, bandwidth, two_way_bandwidth };

std::unique_ptr<Benchmark> make_rma_benchmark(const Job& job, const RmaOperation& operation, RmaTest test);

}  // namespace fabmark::mpi
