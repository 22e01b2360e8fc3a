#pragma once

#include <cuda_runtime.h>

#include "util/error.hpp"

namespace fabmark {

class CudaError : public Error {
  public:
    using Error::Error;
};

inline void check_cuda(cudaError_t status, const char* call) {
    if (status != cudaSuccess) {
        throw CudaError(call, " failed: ", cudaGetErrorString(status));
    }
}

}  // namespace fabmark

#define FABMARK_CUDA(function, ...) ::fabmark::check_cuda(function(__VA_ARGS__), #function)
