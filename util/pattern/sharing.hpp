#pragma once

#include <algorithm>
#include <cstdint>

#include "util/pattern/pattern.hpp"

namespace fabmark {

// Whether the two sides of a collective lie in one buffer.
enum class Sharing : std::uint8_t {
    separate,
    one_buffer,    // each side at its in-place offset
    result_first,  // one buffer, whose start the result overwrites
};

// Where each side starts, and how long the two buffers must be, in elements. With one buffer, all is in the first.
struct Sides {
    bool is_shared;
    std::uint64_t send_offset;
    std::uint64_t recv_offset;
    std::uint64_t first_count;
    std::uint64_t second_count;
};

inline Sides sides_of(const Layout& layout, Sharing sharing) {
    if (sharing == Sharing::separate) {
        return {false, 0, 0, layout.send_count(), layout.recv_count()};
    }
    const std::uint64_t send_offset = layout.in_place_send_offset;
    const std::uint64_t recv_offset = sharing == Sharing::one_buffer ? layout.in_place_recv_offset : 0;
    return {true, send_offset, recv_offset,
            std::max(send_offset + layout.send_count(), recv_offset + layout.recv_count()), 0};
}

}  // namespace fabmark
