#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "mpi/runtime/world.hpp"
#include "util/validate/validator.hpp"

namespace fabmark::mpi {

// A barrier has no data to compare. Instead one rank, which the seed picks, comes late, and must not hear from its
// neighbor that the barrier is over.
std::optional<Mismatch> check_barrier(World& world, std::uint64_t seed, const std::function<void()>& barrier);

}  // namespace fabmark::mpi
