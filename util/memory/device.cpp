#include "util/memory/device.hpp"

#include <algorithm>
#include <iomanip>
#include <optional>

#include "util/error.hpp"
#include "util/measure/activity.hpp"
#include "util/measure/clock.hpp"
#include "util/validate/host_content.hpp"

namespace fabmark {
namespace {

// The quickest of `runs`, since a disturbance can only add time.
template <class Step>
double least_seconds(int runs, Step step) {
    double least = 0;
    for (int run = 0; run < runs; ++run) {
        const Instant start = now();
        step();
        const double seconds = seconds_since(start);
        least = run == 0 ? seconds : std::min(least, seconds);
    }
    return least;
}

class DeviceMemory final : public Memory {
  public:
    DeviceMemory(Device& device, Place place) : device_(device), place_(place) {}

    [[nodiscard]] Place place() const override { return place_; }

    std::byte* allocate(std::uint64_t bytes) override {
        std::byte* const data = device_.allocate(bytes, is_managed(place_));
        if (data == nullptr) {
            throw Error("cannot allocate ", bytes, " bytes of ", name_of(place_),
                        " memory; lower the largest message size");
        }
        if (place_ == Place::device && !device_.info().is_cpu) {
            activity().note_device_memory(data, bytes);
        }
        return data;
    }

    void release(std::span<std::byte> block) noexcept override { device_.release(block.data()); }

    void write(std::span<std::byte> block, const Content& content) override {
        place_ == Place::managed_on_host ? write_on_host(block, content) : device_.start_writing(block, content);
    }

    void finish_writes() override { device_.wait(); }

    bool holds(std::span<const std::byte> block, const Content& content) override {
        return place_ == Place::managed_on_host ? holds_on_host(block, content)
                                                : device_.compare(block, content).elements == 0;
    }

    Differences differences(std::span<const std::byte> block, const Content& content) override {
        return device_.compare(block, content);
    }

    void copy(void* to, const void* from, std::uint64_t bytes) override {
        if (bytes > 0) {
            device_.copy(to, from, bytes);
        }
    }

    void touch(std::span<std::byte> block) override {
        constexpr std::size_t prefetch_above_bytes = 131072;
        constexpr std::size_t cache_line_bytes = 64;
        if (place_ == Place::managed_on_device) {
            device_.start_touching(block);
            device_.wait();
        } else if (block.size() <= prefetch_above_bytes || !device_.prefetch_to_host(block)) {
            for (std::size_t i = 0; i < block.size(); i += cache_line_bytes) {
                volatile std::byte& byte = block[i];
                const std::byte value = byte;
                byte = value;
            }
        }
    }

    // Subtracting more than the least possible cost could yield a negative time.
    double touch_overhead_s() override {
        if (!touch_overhead_s_) {
            touch_overhead_s_ = place_ == Place::managed_on_device ? least_seconds(100, [&] { touch({}); }) : 0;
        }
        return *touch_overhead_s_;
    }

  private:
    Device& device_;
    Place place_;
    std::optional<double> touch_overhead_s_;
};

}  // namespace

Memory& Device::memory(Place place) {
    std::unique_ptr<Memory>& memory = memories_[place];
    if (!memory) {
        memory = std::make_unique<DeviceMemory>(*this, place);
    }
    return *memory;
}

void Device::start_work(std::span<std::byte> array, double seconds) {
    const std::span numbers(reinterpret_cast<float*>(array.data()), array.size() / sizeof(float));
    double& pace = paces_[numbers.size()];
    if (pace == 0) {
        pace = steps_per_s(numbers);
    }
    start_steps(numbers, static_cast<std::int64_t>(seconds * pace));
}

double Device::steps_per_s(std::span<float> array) {
    // Long enough for the launch not to count.
    constexpr double telling_s = 2e-3;
    for (std::int64_t steps = 1;; steps *= 4) {
        if (const double seconds = least_seconds(3, [&] { start_steps(array, steps), wait(); }); seconds > telling_s) {
            return static_cast<double>(steps) / seconds;
        }
    }
}

std::string uuid_text(std::span<const std::byte> uuid) {
    std::string text = "GPU";
    for (std::size_t i = 0; i < uuid.size(); ++i) {
        text += concat(i == 0 || i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", std::hex, std::setw(2),
                       std::setfill('0'), std::to_integer<int>(uuid[i]));
    }
    return text;
}

}  // namespace fabmark
