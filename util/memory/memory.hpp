#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "util/validate/content.hpp"

namespace fabmark {

enum class Place : std::uint8_t {
    host,
    device,
    managed,
    managed_on_device,  // a kernel touches it in every iteration
    managed_on_host,    // the host touches it in every iteration
};

constexpr bool is_touched(Place place) { return place == Place::managed_on_device || place == Place::managed_on_host; }
constexpr bool is_managed(Place place) { return place == Place::managed || is_touched(place); }
const char* name_of(Place place);

// One kind of memory, with the work that has to happen where its bytes are.
class Memory {
  public:
    virtual ~Memory() = default;

    [[nodiscard]] virtual Place place() const = 0;
    virtual std::byte* allocate(std::uint64_t bytes) = 0;
    virtual void release(std::span<std::byte> block) noexcept = 0;

    // May return early: call finish_writes() before handing the block to a library.
    virtual void write(std::span<std::byte> block, const Content& content) = 0;
    virtual void finish_writes() {}
    virtual bool holds(std::span<const std::byte> block, const Content& content) = 0;

    // Slower than holds(). This one suits memory that the host can read.
    virtual Differences differences(std::span<const std::byte> block, const Content& content);

    // Between this memory and the host's, in either direction.
    virtual void copy(void* to, const void* from, std::uint64_t bytes) = 0;

    // Pulls managed pages to the side that the place names, and leaves their bytes as they are.
    virtual void touch(std::span<std::byte> /*block*/) {}

    // The part of each touch() that is the cost of launching a kernel, not of moving pages.
    virtual double touch_overhead_s() { return 0; }
};

Memory& host_memory();

// An address, and the memory that it is in.
struct Pointer {
    Memory* memory = nullptr;
    std::byte* data = nullptr;

    Pointer operator+(std::uint64_t bytes) const { return {memory, data + bytes}; }
};

class Buffer {
  public:
    Buffer() = default;

    // Never empty, since libraries refuse null buffers and equal send and receive buffers even for no data.
    Buffer(Memory& memory, std::uint64_t bytes) : Buffer(Release{&memory, bytes == 0 ? 1 : bytes}) {}

    [[nodiscard]] Pointer start() const { return {data_.get_deleter().memory, data_.get()}; }

  private:
    struct Release {
        Memory* memory;
        std::uint64_t bytes;
        void operator()(std::byte* data) const noexcept { memory->release({data, bytes}); }
    };

    explicit Buffer(Release release) : data_(release.memory->allocate(release.bytes), release) {}

    std::unique_ptr<std::byte, Release> data_;
};

std::uint64_t round_up_to_pages(std::uint64_t bytes);

}  // namespace fabmark
