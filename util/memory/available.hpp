#pragma once

#include <cstdint>
#include <string>

namespace fabmark {

// The host memory that a job can still take without swapping or being killed: the least of what the kernel and each
// enclosing cgroup allow. `root` is where /proc and /sys are.
std::uint64_t available_host_bytes(const std::string& root = "");

}  // namespace fabmark
