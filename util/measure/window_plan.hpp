#pragma once

#include <cstdint>

#include "util/measure/pair_setup.hpp"

namespace fabmark {

enum class Direction : std::uint8_t { one_way, both_ways };

// Where the messages of a window lie in one rank's buffers. Timed windows reuse one slot, as in OMB, unless each
// message is to have its own. A checked window cannot, or the last message would hide the others.
class WindowPlan {
  public:
    WindowPlan(const Point& point, const Options& options, const Pairing& pairing, Direction direction);

    [[nodiscard]] Needs needs() const;

    // Then timed() and checked() are the same.
    [[nodiscard]] bool has_own_slots() const { return own_slots_; }

    [[nodiscard]] Exchange timed(Pointer send, Pointer recv) const;
    [[nodiscard]] Exchange checked(Pointer send, Pointer recv) const;

    // The slots that timed() uses, as an exchange to fill and as stretches to touch.
    [[nodiscard]] Exchange timed_slots(Pointer send, Pointer recv) const;
    [[nodiscard]] Needs timed_bytes() const;

    // How many checked windows make up a whole one.
    [[nodiscard]] std::uint64_t checks_per_window() const { return (window_ + checked_slots_ - 1) / checked_slots_; }

  private:
    [[nodiscard]] Exchange exchange(Pointer send, Pointer recv, std::uint64_t messages, bool distinct) const;
    [[nodiscard]] Needs bytes_for(std::uint64_t slots) const;

    const Pairing& pairing_;
    bool sends_;
    bool receives_;
    bool acknowledged_;
    bool own_slots_;
    std::uint64_t window_;
    std::uint64_t slot_bytes_;
    std::uint64_t checked_slots_;
};

}  // namespace fabmark
