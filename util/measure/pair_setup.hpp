#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "util/measure/benchmark.hpp"
#include "util/measure/team.hpp"
#include "util/options/options.hpp"
#include "util/pattern/pairing.hpp"
#include "util/validate/payload.hpp"

// What the point-to-point cases share, whichever library carries their messages.
namespace fabmark {

// Where one message goes to or comes from. The id tells apart the messages between two ranks.
struct Endpoint {
    int peer;
    Pointer buffer;
    std::uint32_t id = 0;
};

// The messages of one iteration on one rank. Acknowledgements are one byte, and follow when all else is complete.
struct Exchange {
    std::vector<Endpoint> sends{};
    std::vector<Endpoint> receives{};
    std::vector<Endpoint> ack_sends{};
    std::vector<Endpoint> ack_receives{};
};

struct PairSetup {
    Team& team;
    const Pairing& pairing;
    const Options& options;
    Point point;
    Pointer send;
    Pointer recv;
};

Validator validator_for(const Exchange& exchange, const Payload& payload, int rank);

// What the touches of managed buffers in one iteration cost in kernel launches, given how many of them on each side
// hold up the sender's clock. Collective.
double launch_overhead_s(const PairSetup& setup, int sender_touches, int receiver_touches);

// Calls `body` with a function that touches a span if the memory asks for that, and with an empty one otherwise, so
// that the choice is made outside the timed loop.
template <class Body>
void with_touch(Memory& memory, Body body) {
    if (is_touched(memory.place())) {
        body([&memory](std::span<std::byte> block) { memory.touch(block); });
    } else {
        body([](std::span<std::byte> /*block*/) {});
    }
}

}  // namespace fabmark
