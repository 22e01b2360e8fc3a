#include "mpi/runtime/world.hpp"

#include <poll.h>

#include <algorithm>
#include <numeric>

#include "util/error.hpp"
#include "util/measure/activity.hpp"
#include "util/measure/clock.hpp"
#include "util/measure/watchdog.hpp"
#include "util/topology/launcher.hpp"

namespace fabmark::mpi {

World::World(const Library& library) : library_(library) {
    PMPI_Comm_dup(library.comm, &control_);
    hosts_ = World::gather(library.host);
    is_watched_ = library.watchdog != nullptr && library.watchdog->join_ranks(*this);
}

World::~World() {
    if (may_communicate()) {
        PMPI_Comm_free(&control_);
    }
}

void World::note_arrival() const { is_watched_ ? activity().note_meeting() : activity().note_progress(); }

void World::barrier() {
    note_arrival();
    PMPI_Barrier(control_);
}

void World::rest_until_all_arrive() {
    note_arrival();
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI_Ibarrier(control_, &request);
    const Instant start = now();
    for (int is_done = 0; PMPI_Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0;) {
        // A short wait must end promptly, and a long one must cost the other ranks nothing.
        const timespec rest{0, static_cast<long>(1e9 * std::clamp(seconds_since(start) / 50, 200e-6, 5e-3))};
        ppoll(nullptr, 0, &rest, nullptr);  // which the roll call takes for waiting, and a sleep for being stuck
    }
}

void World::combine(std::span<double> values, Combine how) {
    note_arrival();
    PMPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE,
                   how == Combine::sum ? MPI_SUM : MPI_MAX, control_);
}

std::string World::broadcast(std::string text, int root) {
    auto length = static_cast<int>(text.size());
    PMPI_Bcast(&length, 1, MPI_INT, root, control_);
    text.resize(static_cast<std::size_t>(length));
    PMPI_Bcast(text.data(), length, MPI_CHAR, root, control_);
    return text;
}

std::vector<std::string> World::gather(const std::string& text) {
    const auto ranks = static_cast<std::size_t>(size());
    const auto length = static_cast<int>(text.size());
    std::vector<int> lengths(ranks);
    PMPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, control_);
    std::vector<int> starts(ranks + 1);
    std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
    std::string all(static_cast<std::size_t>(starts.back()), '\0');
    PMPI_Allgatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, control_);
    std::vector<std::string> texts;
    texts.reserve(ranks);
    for (std::size_t rank = 0; rank < ranks; ++rank) {
        texts.emplace_back(all.begin() + starts[rank], all.begin() + starts[rank + 1]);
    }
    return texts;
}

void World::try_sending_from(Memory& memory) {
    constexpr int bytes = 8;
    activity().set_phase("sending a first message");
    const Buffer outgoing(memory, bytes);
    const Buffer incoming(memory, bytes);
    memory.write({outgoing.start().data, bytes}, {});
    memory.finish_writes();
    PMPI_Sendrecv(outgoing.start().data, bytes, MPI_BYTE, (rank() + 1) % size(), 0, incoming.start().data, bytes,
                  MPI_BYTE, (rank() + size() - 1) % size(), 0, control_, MPI_STATUS_IGNORE);
    barrier();
}

int run_unless_refused(const Startup& startup, const std::function<std::optional<int>()>& read,
                       const std::function<int(World&, const Library&)>& body,
                       const std::function<void(const Library&)>& before_collectives) {
    std::string refusal;
    try {
        if (const auto status = read()) {
            return *status;
        }
    } catch (const Error& error) {
        if (!launch() || launch()->tasks == 1) {
            throw;
        }
        refusal = error.what();
    }
    return run_with_mpi(startup, [&](const Library& library) {
        if (before_collectives) {
            before_collectives(library);
        }
        World world(library);
        world.agree([&] {
            if (!refusal.empty()) {
                throw Error(refusal);
            }
        });
        return body(world, library);
    });
}

}  // namespace fabmark::mpi
