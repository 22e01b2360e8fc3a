#pragma once

#include <array>
#include <memory>

#include "xccl/collective/collective.hpp"
#include "xccl/device/kernels.hpp"
#include "xccl/runtime/buffer.hpp"

namespace fabmark::xccl {

// Throws unless the library that is loaded can run kernels that were built with this header.
void require_matching_library(const kernels::Choice& choice);

// A communicator as Fabmark's own kernels see it, with the two windows that they work on.
class DeviceApi {
  public:
    // Collective. Ready when the group that holds this call has ended.
    DeviceApi(const Communicator& comm, const kernels::Choice& choice, const DeviceBuffer& first,
              const DeviceBuffer& second);
    DeviceApi(const DeviceApi&) = delete;
    DeviceApi& operator=(const DeviceApi&) = delete;
    ~DeviceApi();

    // Throws if the kernel cannot reach all of them.
    void require_reach(int ranks) const;

    // Bindings like those of collective.hpp.
    static void sum_to_all(const Operands& o);
    static void all_to_all(const Operands& o);

  private:
    [[nodiscard]] kernels::Spot spot_of(const std::byte* address) const;

    const Communicator& comm_;
    kernels::Choice choice_;
    std::array<const DeviceBuffer*, 2> buffers_;
    std::shared_ptr<kernels::DeviceComm> device_comm_;
};

}  // namespace fabmark::xccl
