#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "util/memory/memory.hpp"

namespace fabmark {

struct DeviceInfo {
    int index = 0;
    std::string name;
    std::string uuid;
    std::string pci_address;
    bool shares_host_memory = false;
};

// One GPU, used by one thread at a time. Each back end implements this header in a file of its own, and a build links
// exactly one of them.
class Accelerator {
  public:
    virtual ~Accelerator() = default;

    [[nodiscard]] virtual const DeviceInfo& info() const = 0;
    virtual std::uint64_t free_bytes() = 0;

    // For the calling thread. This alone may be called from several threads at once.
    virtual void make_current() const = 0;

    // Any place but the host.
    virtual Memory& memory(Place place) = 0;

    // Starts arithmetic on `array` that lasts `seconds`, and returns at once.
    virtual void start_work(std::span<std::byte> array, double seconds) = 0;
    virtual void finish_work() = 0;
};

// The back end's word for -d, such as "cuda". Empty in a host-only build.
std::string_view accelerator_name();

// Throws, with the driver's reason, where there is no usable GPU.
int accelerator_count();

// Also makes the GPU the calling thread's current one, which is how MPI libraries find it.
std::unique_ptr<Accelerator> open_accelerator(int index);

// The versions of the back end's runtime and driver.
std::string accelerator_versions();

}  // namespace fabmark
