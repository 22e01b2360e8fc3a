#pragma once

#include <cstdint>
#include <utility>

#include "util/measure/loops.hpp"
#include "util/measure/window_plan.hpp"

namespace fabmark {

// A window of messages in flight to or from each partner. A Link is made from the setup, an exchange and
// `link_arguments`. Its transfer() moves the messages, acknowledge() the acknowledgements, and drain() waits for
// whatever those two leave queued. Its align() is the untimed step before each window, if `aligned`.
template <class Link, bool aligned = false>
class Window final : public Case {
  public:
    template <class... Arguments>
    Window(const PairSetup& setup, Direction direction, Arguments&... link_arguments)
        : send_(setup.send),
          recv_(setup.recv),
          plan_(setup.point, setup.options, setup.pairing, direction),
          payload_(setup.point.type, setup.point.count, setup.options.shape, *send_.memory, setup.team.rank()),
          timed_link_(setup, plan_.timed(send_, recv_), link_arguments...),
          checked_link_(setup, plan_.has_own_slots() ? Exchange{} : plan_.checked(send_, recv_), link_arguments...),
          validator_(validator_for(plan_.checked(send_, recv_), payload_, setup.team.rank())) {
        const bool both_ways = direction == Direction::both_ways;
        work_ = {.holds_clock = setup.pairing.is_sender,
                 .overhead_s = launch_overhead_s(setup, both_ways ? 2 : 1, both_ways ? 0 : 1),
                 .message_bytes = payload_.sent_bytes(),
                 .messages = static_cast<double>(setup.point.window * setup.pairing.links * (both_ways ? 2 : 1))};
        validator_for(plan_.timed_slots(send_, recv_), payload_, setup.team.rank()).prepare(0);
    }

    [[nodiscard]] Work work() const override { return work_; }

    void run(const Batch& batch) override {
        const Needs used = plan_.timed_bytes();
        with_touch(*send_.memory, [&](auto touch) {
            const auto window = [&] {
                if (used.send_bytes > 0) {
                    touch({send_.data, used.send_bytes});
                }
                timed_link_.transfer();
                if (used.recv_bytes > 0) {
                    touch({recv_.data, used.recv_bytes});
                }
                timed_link_.acknowledge();
            };
            if constexpr (aligned) {
                time_singly(
                    batch, [&] { timed_link_.align(); }, window);
            } else {
                time_back_to_back(batch, window);
            }
        });
        timed_link_.drain();
    }

    std::optional<Mismatch> check(std::uint64_t seed, bool thorough) override {
        Link& link = plan_.has_own_slots() ? timed_link_ : checked_link_;
        const auto exchange = [&] {
            link.transfer();
            link.acknowledge();
            link.drain();
        };
        // Persistent requests are checked as they are timed: started again, not for the first time.
        if (!plan_.has_own_slots() && !std::exchange(has_checked_, true)) {
            exchange();
        }
        std::optional<Mismatch> first;
        for (std::uint64_t part = 0; part < (thorough ? plan_.checks_per_window() : 1); ++part) {
            validator_.prepare(seed * plan_.checks_per_window() + part);
            exchange();
            first = first ? first : validator_.verify();
            activity().note_progress();
        }
        return first;
    }

  private:
    Pointer send_;
    Pointer recv_;
    WindowPlan plan_;
    Payload payload_;
    Link timed_link_;
    Link checked_link_;
    Validator validator_;
    Work work_;
    bool has_checked_ = false;
};

}  // namespace fabmark
