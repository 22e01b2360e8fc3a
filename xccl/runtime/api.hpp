#pragma once

// The only place that includes NCCL's header and tests its version.

#include <nccl.h>

#include <string>

#include "util/memory/cuda_call.hpp"
#include "util/validate/content.hpp"

#define FABMARK_NCCL_HAS_FLOAT8 (NCCL_VERSION_CODE >= NCCL_VERSION(2, 24, 0))
#define FABMARK_NCCL_HAS_ALL_TO_ALL (NCCL_VERSION_CODE >= NCCL_VERSION(2, 28, 0))

namespace fabmark::xccl {

// Throws unless the call succeeded or, on a non-blocking communicator, is under way.
void check_nccl(ncclResult_t status, const char* call);

ncclDataType_t nccl_type(DataType type);

// Of the library that is loaded, as in "2.28.3".
std::string nccl_version();

}  // namespace fabmark::xccl

#define FABMARK_NCCL(function, ...) ::fabmark::xccl::check_nccl(function(__VA_ARGS__), #function)
