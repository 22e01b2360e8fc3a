#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "util/validate/content.hpp"

// Each function queues one kernel on `stream` and returns the status of the launch.
namespace fabmark::kernels {

cudaError_t write(std::byte* block, std::uint64_t bytes, const Content& content, cudaStream_t stream);

// Sets `*differs` to 1 if any byte is not as `content` says, and leaves it alone otherwise.
cudaError_t compare(const std::byte* block, std::uint64_t bytes, const Content& content, int* differs,
                    cudaStream_t stream);

// Adds what differs to `*found`, which is in device memory.
cudaError_t count_differences(const std::byte* block, std::uint64_t bytes, const Content& content, Differences* found,
                              cudaStream_t stream);

// Reads each byte and writes it back.
cudaError_t touch(std::byte* block, std::uint64_t bytes, cudaStream_t stream);

cudaError_t work(float* array, std::uint64_t elements, std::int64_t cycles, cudaStream_t stream);

}  // namespace fabmark::kernels
