#pragma once

#include <cstdint>

#include "mpi/runtime/api.hpp"
#include "util/measure/loops.hpp"
#include "util/options/options.hpp"

// The timed loops of the one-sided tests: each kind of epoch around any operation.
namespace fabmark::mpi {

// Who is an origin in one iteration.
enum class Flow : std::uint8_t { one_way, in_turn, both_at_once };

// The arguments of one call.
struct Access {
    std::byte* origin;
    std::byte* result;
    std::byte* compare;
    int count;
    MPI_Datatype type;
    int peer;
    MPI_Aint displacement;
    MPI_Win window;
};

struct Epochs {
    Epoch kind;
    Flow flow;
    bool is_first;  // rank 0, which starts and holds the clock
    int lock_type;
    MPI_Group peer_group;
    Access first_access;
    std::uint64_t accesses;  // in each epoch, one after another in both buffers
    std::uint64_t stride_bytes;
    std::size_t timed_group = 1;
};

constexpr bool is_passive(Epoch kind) { return kind != Epoch::fence && kind != Epoch::pscw; }

template <class Time, class Operate>
void time_passive(const Epochs& e, Time time, Operate operate) {
    MPI_Win window = e.first_access.window;
    const int peer = e.first_access.peer;
    const auto lock = [&] { MPI_Win_lock(e.lock_type, peer, 0, window); };
    const auto unlock = [&] { MPI_Win_unlock(peer, window); };
    if (e.kind == Epoch::lock) {
        time([&] { lock(), operate(), unlock(); });
    } else if (e.kind == Epoch::lock_all) {
        time([&] { MPI_Win_lock_all(0, window), operate(), MPI_Win_unlock_all(window); });
    } else {
        lock();
        if (e.kind == Epoch::flush) {
            time([&] { operate(), MPI_Win_flush(peer, window); });
        } else {
            time([&] { operate(), MPI_Win_flush_local(peer, window); });
        }
        unlock();
    }
}

template <class Time, class Operate>
void time_fences(const Epochs& e, Time time, Operate operate) {
    const auto fence = [&] { MPI_Win_fence(0, e.first_access.window); };
    if (e.flow == Flow::in_turn) {
        e.is_first ? time([&] { fence(), operate(), fence(), fence(); })
                   : time([&] { fence(), fence(), operate(), fence(); });
    } else {
        e.is_first || e.flow == Flow::both_at_once ? time([&] { fence(), operate(), fence(); })
                                                   : time([&] { fence(), fence(); });
    }
}

template <class Time, class Operate>
void time_pscw(const Epochs& e, Time time, Operate operate) {
    MPI_Win window = e.first_access.window;
    const auto access = [&] { MPI_Win_start(e.peer_group, 0, window), operate(), MPI_Win_complete(window); };
    const auto post = [&] { MPI_Win_post(e.peer_group, 0, window); };
    const auto wait = [&] { MPI_Win_wait(window); };
    if (e.flow == Flow::both_at_once) {
        time([&] { post(), access(), wait(); });
    } else if (e.flow == Flow::in_turn) {
        e.is_first ? time([&] { access(), post(), wait(); }) : time([&] { post(), wait(), access(); });
    } else {
        e.is_first ? time(access) : time([&] { post(), wait(); });
    }
}

template <class Call>
void time_epochs(const Batch& batch, Epochs& epochs) {
    const auto time = [&](auto iteration) { time_in_groups(batch, epochs.timed_group, iteration); };
    const auto operate = [first = epochs.first_access, accesses = epochs.accesses, stride = epochs.stride_bytes] {
        Access access = first;
        for (std::uint64_t i = 0; i < accesses; ++i) {
            Call{}(access);
            activity().note_progress();
            access.origin += stride;
            access.displacement += static_cast<MPI_Aint>(stride);
        }
    };
    if (epochs.kind == Epoch::fence) {
        time_fences(epochs, time, operate);
    } else if (epochs.kind == Epoch::pscw) {
        time_pscw(epochs, time, operate);
    } else if (epochs.is_first) {
        time_passive(epochs, time, operate);
    }
}

}  // namespace fabmark::mpi
