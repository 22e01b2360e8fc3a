#include "xccl/comm/lifecycle.hpp"

#include <algorithm>
#include <utility>

#include "util/measure/activity.hpp"
#include "util/measure/clock.hpp"

namespace fabmark::xccl {
namespace {

constexpr std::uint64_t floats = 1024;

}  // namespace

Lifecycle::Lifecycle(Team& team, Accelerator& gpu, Settings settings)
    : team_(team),
      settings_(std::move(settings)),
      stream_(gpu.info().index),
      send_(gpu.memory(Place::device), floats * sizeof(float)),
      recv_(gpu.memory(Place::device), floats * sizeof(float)) {}

Lifecycle::Times Lifecycle::orderly() {
    const int rank = team_.rank();
    Communicator comm;
    const ncclUniqueId id = new_id();
    time("init", true, [&] { init(comm, id); });
    prepare(rank, team_.size());
    time("first_collective", true, [&] { enqueue(comm), stream_.wait(); });
    verify("first_collective");
    if (wants("split")) {
        Communicator half;
        time("split", true, [&] { FABMARK_NCCL(ncclCommSplit, comm.handle(), rank % 2, rank, half.slot(), nullptr); });
        prove("split", half, rank / 2, (team_.size() + 1 - rank % 2) / 2);
    }
    if (wants("shrink")) {
        Communicator rest;
        time("shrink", !is_last(), [&] { shrink(comm, rest, NCCL_SHRINK_DEFAULT); });
        prove("shrink", rest, rank, is_last() ? 0 : team_.size() - 1);
    }
    time("finalize", true, [&] { FABMARK_NCCL(ncclCommFinalize, comm.handle()); });
    time("destroy", true, [&] { comm.destroy(); });
    return std::exchange(times_, {});
}

Lifecycle::Times Lifecycle::aborted() {
    Communicator comm;
    const ncclUniqueId id = new_id();
    ncclConfig_t config = CommConfig{.blocking = false, .max_ctas = 16}.checked();
    time("init_config", true,
         [&] { FABMARK_NCCL(ncclCommInitRankConfig, comm.slot(), team_.size(), id, team_.rank(), &config); });
    prove("init_config", comm, team_.rank(), team_.size());
    // The last rank never joins this one, so the others have a kernel to end.
    is_last() ? void() : enqueue(comm);
    time("abort", true, [&] { comm.abort(), stream_.wait(); });
    return std::exchange(times_, {});
}

Lifecycle::Times Lifecycle::scalable() {
    // NCCL gives each ID an equal run of ranks, with the longer runs first, and works best if a run holds its own.
    const int run = team_.size() / settings_.ids;
    const int in_longer_runs = team_.size() % settings_.ids * (run + 1);
    const int rank = team_.rank();
    std::vector<ncclUniqueId> ids;
    for (const auto& id :
         share_ids(team_, rank < in_longer_runs ? rank % (run + 1) == 0 : (rank - in_longer_runs) % run == 0)) {
        id ? ids.push_back(*id) : void();
    }
    Communicator comm;
    ncclConfig_t config = CommConfig{}.checked();
    time("init_scalable", true, [&] {
        FABMARK_NCCL(ncclCommInitRankScalable, comm.slot(), team_.size(), rank, settings_.ids, ids.data(), &config);
    });
    prove("init_scalable", comm, rank, team_.size());
    return std::exchange(times_, {});
}

// The last rank stops answering, as a hung one does, and leaves the others stuck in an all-reduce.
Lifecycle::Times Lifecycle::recovered() {
    Communicator broken;
    init(broken, new_id());
    prove("init", broken, team_.rank(), team_.size());
    is_last() ? void() : enqueue(broken);
    broken.ignore_errors();
    Communicator rest;
    time("recovery", !is_last(), [&] {
        shrink(broken, rest, NCCL_SHRINK_ABORT);
        // The kernel that was stuck may have written anything.
        stream_.wait();
        prepare(team_.rank(), team_.size() - 1);
        enqueue(rest);
        stream_.wait();
    });
    is_last() ? prepare(0, 0) : void();
    verify("recovery");
    broken.abort();
    return std::exchange(times_, {});
}

bool Lifecycle::wants(const std::string& step) const {
    return std::find(settings_.steps.begin(), settings_.steps.end(), step) != settings_.steps.end();
}

ncclUniqueId Lifecycle::new_id() { return id_from(team_, 0); }

void Lifecycle::init(Communicator& comm, const ncclUniqueId& id) const {
    FABMARK_NCCL(ncclCommInitRank, comm.slot(), team_.size(), id, team_.rank());
}

void Lifecycle::shrink(const Communicator& comm, Communicator& smaller, int flags) const {
    int last = team_.size() - 1;
    FABMARK_NCCL(ncclCommShrink, comm.handle(), &last, 1, smaller.slot(), nullptr, flags);
}

void Lifecycle::time(const std::string& step, bool takes_part, const std::function<void()>& work) {
    activity().set_phase("timing the step " + step);
    team_.barrier();
    std::optional<double> seconds;
    if (takes_part) {
        const Instant start = now();
        work();
        seconds = seconds_since(start);
    }
    if (wants(step)) {
        times_[step] = seconds;
    }
}

void Lifecycle::prepare(int rank, int ranks) {
    validator_ = {};
    if (ranks > 0) {
        validator_.add(patterns::reduce_to_all.layout({rank, ranks}, floats), send_.start(), recv_.start(),
                       {DataType::float32, Reduction::sum, ranks});
    }
    validator_.prepare(++seed_);
}

void Lifecycle::enqueue(const Communicator& comm) const {
    FABMARK_NCCL(ncclAllReduce, send_.start().data, recv_.start().data, floats, ncclFloat32, ncclSum, comm.handle(),
                 stream_.handle());
}

void Lifecycle::verify(const std::string& step) {
    activity().set_phase("checking the step " + step);
    const auto mismatch = settings_.check ? validator_.verify(1) : std::nullopt;
    if (const auto first = team_.first_complaint(mismatch ? std::optional(mismatch->what) : std::nullopt)) {
        throw WrongResult(Error::on_all_ranks(concat("wrong result in the all-reduce of the step ", step, " on ",
                                                     team_.name_of(first->rank), ": ", first->text)));
    }
}

void Lifecycle::prove(const std::string& step, const Communicator& comm, int rank, int ranks) {
    prepare(rank, ranks);
    if (ranks > 0) {
        enqueue(comm);
        stream_.wait();
    }
    verify(step);
}

}  // namespace fabmark::xccl
