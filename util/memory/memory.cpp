#include "util/memory/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "util/error.hpp"
#include "util/measure/activity.hpp"
#include "util/validate/host_content.hpp"

namespace fabmark {
namespace {

std::uint64_t page_bytes() { return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)); }

// Halves the time that first writes take. Before Linux 5.14, they bring in the pages themselves.
void bring_in_pages([[maybe_unused]] std::span<std::byte> block) {
#ifdef MADV_POPULATE_WRITE
    constexpr std::size_t step = 16 << 20;
    for (std::size_t offset = 0; offset < block.size(); offset += step) {
        madvise(&block[offset], std::min(step, block.size() - offset), MADV_POPULATE_WRITE);
        activity().note_other_progress();
    }
#endif
}

class HostMemory final : public Memory {
  public:
    [[nodiscard]] Place place() const override { return Place::host; }

    // Not from malloc, which the library's own buffers come from. With both on one heap, Open MPI's reductions take
    // up to six times as long.
    std::byte* allocate(std::uint64_t bytes) override {
        void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (data == MAP_FAILED) {
            throw Error("cannot allocate ", bytes, " bytes of host memory; lower the largest message size");
        }
        const std::span block(static_cast<std::byte*>(data), bytes);
        bring_in_pages(block);
        return block.data();
    }

    void release(std::span<std::byte> block) noexcept override { munmap(block.data(), block.size()); }

    void write(std::span<std::byte> block, const Content& content) override { write_on_host(block, content); }

    bool holds(std::span<const std::byte> block, const Content& content) override {
        return holds_on_host(block, content);
    }

    void copy(void* to, const void* from, std::uint64_t bytes) override {
        std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to));
    }
};

}  // namespace

Differences Memory::differences(std::span<const std::byte> block, const Content& content) {
    return differences_on_host(block, content);
}

const char* name_of(Place place) {
    switch (place) {
        case Place::host:
            return "host";
        case Place::device:
            return "device";
        case Place::managed:
            return "managed";
        case Place::managed_on_device:
            return "managed-on-device";
        case Place::managed_on_host:
            return "managed-on-host";
    }
    return "";
}

Memory& host_memory() {
    static HostMemory memory;
    return memory;
}

std::uint64_t round_up_to_pages(std::uint64_t bytes) {
    return (bytes + page_bytes() - 1) / page_bytes() * page_bytes();
}

}  // namespace fabmark
