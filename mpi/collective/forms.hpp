#pragma once

#include <span>
#include <tuple>
#include <type_traits>

#include "mpi/collective/operands.hpp"
#include "util/measure/loops.hpp"
#include "util/measure/overlap.hpp"

// Turns one list of arguments into the blocking, non-blocking and persistent forms of a collective.
namespace fabmark::mpi {

// The untimed step before each call: it moves on to the next root, and brings the ranks together.
struct Turns {
    MPI_Comm comm;
    bool separates;
    std::size_t count;
    std::size_t current = count - 1;

    [[nodiscard]] std::size_t next() const { return (current + 1) % count; }

    void advance() {
        current = next();
        separate();
    }

    void separate() const {
        if (separates) {
            MPI_Barrier(comm);
        }
    }
};

// A form that the library lacks is null. The loops take one set of operands for each turn.
template <class Width>
struct Calls {
    using Args = Operands<Width>;

    void (*time_blocking)(const Batch&, Turns&, std::span<const Args>) = nullptr;
    void (*time_nonblocking)(const Batch&, Turns&, std::span<const Args>, BusyLoop&, RecentMedian&) = nullptr;
    void (*post)(const Args&, MPI_Request*) = nullptr;
    void (*init)(const Args&, MPI_Request*) = nullptr;
};

struct Forms {
    Calls<Narrow> narrow;
    Calls<Wide> wide;
};

// Calls `function` with the binding's arguments, and then `more`.
template <auto function, class Arguments, class Width, class... More>
void call(const Operands<Width>& operands, More... more) {
    std::apply([&](auto... arguments) { function(arguments..., more...); }, Arguments{}(operands));
}

template <auto function, class Arguments, class Width>
struct Posted {
    Turns& turns;
    std::span<const Operands<Width>> operands;
    MPI_Request request = MPI_REQUEST_NULL;

    // Both passes of an iteration have the same root.
    void before(bool is_first_pass) { is_first_pass ? turns.advance() : turns.separate(); }
    void post() { call<function, Arguments>(operands[turns.current], &request); }
    void wait() { MPI_Wait(&request, MPI_STATUS_IGNORE); }

    void test() {
        int done = 0;
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
};

template <auto function>
constexpr bool exists = !std::is_null_pointer_v<decltype(function)>;

template <class Width, class Arguments, auto blocking, auto nonblocking, auto persistent>
constexpr Calls<Width> calls() {
    using Args = Operands<Width>;
    Calls<Width> result;
    if constexpr (exists<blocking>) {
        result.time_blocking = [](const Batch& batch, Turns& turns, std::span<const Args> operands) {
            time_singly(
                batch, [&] { turns.advance(); }, [&] { call<blocking, Arguments>(operands[turns.current]); });
        };
        result.time_nonblocking = [](const Batch& batch, Turns& turns, std::span<const Args> operands, BusyLoop& busy,
                                     RecentMedian& pure_s) {
            Posted<nonblocking, Arguments, Width> operation{turns, operands};
            time_overlap(batch, busy, pure_s, operation);
        };
        result.post = call<nonblocking, Arguments, Width, MPI_Request*>;
    }
    if constexpr (exists<persistent>) {
        result.init = [](const Args& o, MPI_Request* request) {
            call<persistent, Arguments>(o, MPI_INFO_NULL, request);
        };
    }
    return result;
}

template <auto blocking, auto nonblocking, auto persistent, auto large_blocking = nullptr,
          auto large_nonblocking = nullptr, auto large_persistent = nullptr, class Arguments>
constexpr Forms forms(Arguments /*arguments*/) {
    return {calls<Narrow, Arguments, blocking, nonblocking, persistent>(),
            calls<Wide, Arguments, large_blocking, large_nonblocking, large_persistent>()};
}

}  // namespace fabmark::mpi

// The six calls of one collective, from the names of two: FABMARK_FORMS(Bcast, Ibcast)(arguments).
#define FABMARK_FORMS(blocking, nonblocking)                                                        \
    forms<MPI_##blocking, MPI_##nonblocking, FABMARK_PERSISTENT(blocking), FABMARK_LARGE(blocking), \
          FABMARK_LARGE(nonblocking), FABMARK_LARGE(blocking##_init)>
