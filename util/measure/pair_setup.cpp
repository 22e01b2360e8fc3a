#include "util/measure/pair_setup.hpp"

#include <array>

namespace fabmark {

Validator validator_for(const Exchange& exchange, const Payload& payload, int rank) {
    Validator validator;
    const auto add = [&](const std::vector<Endpoint>& ends, bool sends, std::uint64_t bytes, Content content) {
        for (const Endpoint& end : ends) {
            // The receiver is part of the block's name, so a message that reaches the wrong rank is wrong.
            content.source = sends ? rank : end.peer;
            content.block = end.id + (static_cast<std::uint32_t>(sends ? end.peer : rank) << 17);
            // Offsets in a message about wrong data count from the start of that message.
            sends ? validator.add_input(end.buffer, 0, bytes, content)
                  : validator.add_output(end.buffer, 0, bytes, content);
        }
    };
    add(exchange.sends, true, payload.extent_bytes(), payload.content());
    add(exchange.receives, false, payload.extent_bytes(), payload.content());
    add(exchange.ack_sends, true, 1, {});
    add(exchange.ack_receives, false, 1, {});
    return validator;
}

double launch_overhead_s(const PairSetup& setup, int sender_touches, int receiver_touches) {
    const double own_s = setup.send.memory->touch_overhead_s();
    std::array<double, 2> sides{setup.pairing.is_sender ? own_s : 0, setup.pairing.is_sender ? 0 : own_s};
    setup.team.combine(sides, Team::Combine::max);
    return sender_touches * sides[0] + receiver_touches * sides[1];
}

}  // namespace fabmark
