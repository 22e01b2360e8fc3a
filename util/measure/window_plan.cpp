#include "util/measure/window_plan.hpp"

#include <algorithm>

namespace fabmark {
namespace {

// A checked window is cut short to save memory and time, but never to one message: faults between messages in flight
// would not show.
std::uint64_t checked_slots_for(std::uint64_t slot_bytes, const Options& options, const Pairing& pairing) {
    constexpr std::uint64_t most_slots = 1024;
    const std::uint64_t wanted_bytes = options.thorough_check ? 64 << 20 : 4 << 20;
    // The same on all ranks, so it allows for the most partners that any can have, and for both directions.
    const std::uint64_t allowed_bytes = options.memory_limit_bytes.value_or(~0ULL) / (2 * pairing.links + 1);
    return options.common.check
               ? std::clamp<std::uint64_t>(std::min(wanted_bytes, allowed_bytes) / slot_bytes, 2, most_slots)
               : 1;
}

std::uint64_t slot_bytes_for(const Point& point, const Options& options) {
    constexpr std::uint64_t alignment = 64;
    const std::uint64_t bytes = std::max<std::uint64_t>(options.shape.extent(point.count) * size_of(point.type), 1);
    return options.fresh_buffers ? round_up_to_pages(bytes) : (bytes + alignment - 1) / alignment * alignment;
}

}  // namespace

WindowPlan::WindowPlan(const Point& point, const Options& options, const Pairing& pairing, Direction direction)
    : pairing_(pairing),
      sends_(direction == Direction::both_ways || pairing.is_sender),
      receives_(direction == Direction::both_ways || !pairing.is_sender),
      acknowledged_(direction == Direction::one_way),
      own_slots_(options.fresh_buffers),
      window_(point.window),
      slot_bytes_(slot_bytes_for(point, options)),
      checked_slots_(own_slots_ ? window_ : std::min(window_, checked_slots_for(slot_bytes_, options, pairing))) {}

Needs WindowPlan::bytes_for(std::uint64_t slots) const {
    return {sends_ ? slots * slot_bytes_ : 0, receives_ ? slots * slot_bytes_ : 0};
}

// Acknowledgements start the buffer that the data does not use.
Needs WindowPlan::needs() const {
    const Needs data = bytes_for(checked_slots_ * pairing_.partners.size());
    return {std::max(data.send_bytes, pairing_.partners.size()), std::max(data.recv_bytes, pairing_.partners.size())};
}

Needs WindowPlan::timed_bytes() const { return bytes_for(own_slots_ ? window_ * pairing_.partners.size() : 1); }

Exchange WindowPlan::exchange(Pointer send, Pointer recv, std::uint64_t messages, bool distinct) const {
    Exchange exchange;
    for (std::size_t partner = 0; partner < pairing_.partners.size(); ++partner) {
        const int peer = pairing_.partners[partner];
        for (std::uint32_t id = 0; id < messages; ++id) {
            const std::uint64_t offset = distinct ? (partner * messages + id) * slot_bytes_ : 0;
            if (sends_) {
                exchange.sends.push_back({peer, send + offset, id});
            }
            if (receives_) {
                exchange.receives.push_back({peer, recv + offset, id});
            }
        }
        if (acknowledged_) {
            (sends_ ? exchange.ack_receives : exchange.ack_sends).push_back({peer, (sends_ ? recv : send) + partner});
        }
    }
    return exchange;
}

Exchange WindowPlan::timed(Pointer send, Pointer recv) const { return exchange(send, recv, window_, own_slots_); }

Exchange WindowPlan::timed_slots(Pointer send, Pointer recv) const {
    return exchange(send, recv, own_slots_ ? window_ : 1, own_slots_);
}

Exchange WindowPlan::checked(Pointer send, Pointer recv) const { return exchange(send, recv, checked_slots_, true); }

}  // namespace fabmark
