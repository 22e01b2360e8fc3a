// The SYCL back end, for Intel's DPC++. Without a GPU, SYCL may offer the CPU as a device.

#include <algorithm>
#include <sycl/sycl.hpp>

#include "util/error.hpp"
#include "util/memory/device.hpp"
#include "util/validate/pieces.hpp"

namespace fabmark {
namespace {

namespace intel = sycl::ext::intel::info::device;

// The runtime's choice, which is a GPU if there is one, with its like. A GPU appears once on each platform.
std::vector<sycl::device> devices() {
    try {
        const sycl::device best(sycl::default_selector_v);
        return best.get_platform().get_devices(best.get_info<sycl::info::device::device_type>());
    } catch (const sycl::exception& error) {
        throw Error("no usable GPU (SYCL: ", printable(error.what()),
                    "); run on a node with a GPU, and check ONEAPI_DEVICE_SELECTOR");
    }
}

DeviceInfo describe(int index, const sycl::device& device) {
    DeviceInfo info{index, device.get_info<sycl::info::device::name>()};
    info.is_cpu = info.shares_host_memory = device.is_cpu();
    if (!info.is_cpu && device.has(sycl::aspect::ext_intel_device_info_uuid)) {
        info.uuid = uuid_text(std::as_bytes(std::span<const unsigned char>(device.get_info<intel::uuid>())));
    }
    if (!info.is_cpu && device.has(sycl::aspect::ext_intel_pci_address)) {
        info.pci_address = device.get_info<intel::pci_address>();
    }
    return info;
}

class SyclDevice final : public Device {
  public:
    explicit SyclDevice(int index)
        : queue_(devices().at(static_cast<std::size_t>(index)), sycl::property::queue::in_order()),
          info_(describe(index, queue_.get_device())),
          found_(memory(Place::device), sizeof(Differences)) {}

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }

    std::uint64_t free_bytes() override {
        const sycl::device device = queue_.get_device();
        return device.has(sycl::aspect::ext_intel_free_memory) ? device.get_info<intel::free_memory>()
                                                               : device.get_info<sycl::info::device::global_mem_size>();
    }

    // SYCL has no current device: libraries find it from a buffer's address.
    void make_current() const override {}
    void wait() override { queue_.wait_and_throw(); }

    std::byte* allocate(std::uint64_t bytes, bool managed) override {
        return sycl::malloc<std::byte>(bytes, queue_, managed ? sycl::usm::alloc::shared : sycl::usm::alloc::device);
    }

    // Unlike cudaFree, sycl::free does not wait for kernels.
    void release(std::byte* data) noexcept override {
        queue_.wait();
        sycl::free(data, queue_);
    }

    void copy(void* to, const void* from, std::uint64_t bytes) override {
        queue_.memcpy(to, from, bytes);
        wait();
    }

    void start_writing(std::span<std::byte> block, const Content& content) override {
        start(block, content, generators::Access::write);
    }

    Differences compare(std::span<const std::byte> block, const Content& content) override {
        Differences found;
        copy(found_.start().data, &found, sizeof found);
        start(block, content, generators::Access::compare);
        copy(&found, found_.start().data, sizeof found);
        return found;
    }

    void start_touching(std::span<std::byte> block) override {
        for_each(block.size(), [bytes = reinterpret_cast<volatile std::uint8_t*>(block.data())](std::uint64_t i) {
            const std::uint8_t value = bytes[i];
            bytes[i] = value;
        });
    }

  private:
    // Launches a kernel even for a count of 0. DPC++ takes no range past 2^31, so the items stride.
    template <class Body>
    void for_each(std::uint64_t count, Body body) {
        const std::size_t items = std::clamp<std::uint64_t>(count, 1, 1U << 24);
        queue_.parallel_for(sycl::range(items), [=](sycl::id<1> item) {
            for (std::uint64_t i = item; i < count; i += items) {
                body(i);
            }
        });
    }

    void start(std::span<const std::byte> block, const Content& content, generators::Access access) {
        using Shared = sycl::atomic_ref<std::uint64_t, sycl::memory_order::relaxed, sycl::memory_scope::device,
                                        sycl::access::address_space::global_space>;
        auto* const found = reinterpret_cast<Differences*>(found_.start().data);
        generators::with_pieces(block.data(), block.size(), content, access, [&](auto pieces) {
            for_each(pieces.count(), [=](std::uint64_t piece) {
                Differences own;
                pieces.visit(piece, own);
                if (own.elements != 0) {
                    Shared(found->elements).fetch_add(own.elements);
                    Shared(found->first_offset).fetch_min(own.first_offset);
                }
            });
        });
    }

    void start_steps(std::span<float> array, std::int64_t steps) override {
        for_each(array.size(), [numbers = array.data(), steps](std::uint64_t i) {
            numbers[i] = generators::after_steps(numbers[i], steps);
        });
    }

    sycl::queue queue_;
    DeviceInfo info_;
    Buffer found_;
};

std::string versions() {
    const sycl::device device = devices().at(0);
    return concat(device.get_platform().get_info<sycl::info::platform::name>(), ", driver ",
                  device.get_info<sycl::info::device::driver_version>(), ", DPC++ ", __SYCL_COMPILER_VERSION);
}

}  // namespace

BackEnd sycl_back_end() {
    return {.name = "sycl",
            .count = [] { return static_cast<int>(devices().size()); },
            .open = [](int index) -> std::unique_ptr<Accelerator> { return std::make_unique<SyclDevice>(index); },
            .versions = versions};
}

}  // namespace fabmark
