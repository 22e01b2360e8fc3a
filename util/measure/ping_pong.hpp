#pragma once

#include <cstdint>

#include "util/measure/loops.hpp"
#include "util/measure/pair_setup.hpp"

namespace fabmark {

inline Needs ping_pong_needs(const Point& point, const Shape& shape) {
    const std::uint64_t bytes = shape.extent(point.count) * size_of(point.type);
    return {bytes, bytes};
}

// What a ping-pong between two partners is, however it is timed.
class PingPongCase : public Case {
  public:
    [[nodiscard]] Work work() const override { return work_; }

  protected:
    PingPongCase(const PairSetup& setup, Payload payload)
        : is_sender_(setup.pairing.is_sender),
          payload_(std::move(payload)),
          exchange_{{{setup.pairing.partners.at(0), setup.send}}, {{setup.pairing.partners.at(0), setup.recv}}},
          validator_(validator_for(exchange_, payload_, setup.team.rank())),
          work_{.holds_clock = is_sender_, .legs = 2, .message_bytes = payload_.sent_bytes()} {
        validator_.prepare(0);
    }

    bool is_sender_;
    Payload payload_;
    Exchange exchange_;
    Validator validator_;
    Work work_;
};

// A Link is made from the setup, the exchange and `link_arguments`. Its send() and receive() return when the buffer
// is free again; its align() is the untimed step before each round trip, if `aligned`.
template <class Link, bool aligned = false>
class PingPong final : public PingPongCase {
  public:
    template <class... Arguments>
    explicit PingPong(const PairSetup& setup, Arguments&... link_arguments)
        : PingPongCase(
              setup, {setup.point.type, setup.point.count, setup.options.shape, *setup.send.memory, setup.team.rank()}),
          link_(setup, exchange_, link_arguments...) {
        work_.overhead_s = launch_overhead_s(setup, 2, 1);
    }

    void run(const Batch& batch) override {
        const std::span outgoing(exchange_.sends[0].buffer.data, payload_.extent_bytes());
        const std::span incoming(exchange_.receives[0].buffer.data, payload_.extent_bytes());
        with_touch(*exchange_.sends[0].buffer.memory, [&](auto touch) {
            const auto receive = [&] {
                link_.receive();
                touch(incoming);
            };
            if (is_sender_) {
                time(
                    batch, [&] { touch(outgoing), link_.send(); }, receive);
            } else {
                answer(batch, [&] { touch(outgoing), receive(), link_.send(); });
            }
        });
    }

    std::optional<Mismatch> check(std::uint64_t seed, bool /*thorough*/) override {
        validator_.prepare(seed);
        run({.untimed = 1});
        return validator_.verify();
    }

  private:
    template <class Send, class Receive>
    void time(const Batch& batch, Send send, Receive receive) {
        if constexpr (aligned) {
            time_singly(
                batch, [&] { link_.align(); }, [&] { send(), receive(); });
        } else {
            time_back_to_back(batch, send, receive);
        }
    }

    template <class Reply>
    void answer(const Batch& batch, Reply reply) {
        for (std::uint64_t i = batch.untimed + batch.seconds.size(); i > 0; --i) {
            if constexpr (aligned) {
                link_.align();
            }
            reply();
            activity().note_progress();
        }
    }

    Link link_;
};

}  // namespace fabmark
