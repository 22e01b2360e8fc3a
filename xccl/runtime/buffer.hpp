#pragma once

#include <cstddef>
#include <cstdint>

#include "util/memory/accelerator.hpp"
#include "xccl/runtime/communicator.hpp"

namespace fabmark::xccl {

// GPU memory for one communicator's operations.
class DeviceBuffer {
  public:
    // From ncclMemAlloc, which suits every kind of registration, or else from cudaMalloc.
    DeviceBuffer(Accelerator& gpu, const Communicator& comm, std::uint64_t bytes, bool from_nccl);
    DeviceBuffer(const DeviceBuffer&) = delete;
    DeviceBuffer& operator=(const DeviceBuffer&) = delete;
    ~DeviceBuffer();

    void register_locally();

    // Collective. The window is valid when the group that holds this call has ended.
    void register_as_window();

    [[nodiscard]] Pointer start() const { return start_; }
    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
    [[nodiscard]] ncclWindow_t window() const { return window_; }

  private:
    const Communicator& comm_;
    std::uint64_t bytes_;
    bool from_nccl_;
    Pointer start_;
    void* registration_ = nullptr;
    ncclWindow_t window_ = nullptr;
};

}  // namespace fabmark::xccl
