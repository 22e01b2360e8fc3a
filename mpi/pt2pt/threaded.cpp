#include "mpi/pt2pt/threaded.hpp"

#include <algorithm>
#include <barrier>
#include <future>

#include "mpi/runtime/pair_benchmark.hpp"
#include "util/text.hpp"
#include "util/topology/hwloc.hpp"

namespace fabmark::mpi {
namespace {

// Each thread has a slot of its own in both buffers. A check runs one iteration in each slot.
std::uint64_t slot_count(const Options& options) {
    return static_cast<std::uint64_t>(std::max(options.workers[0], options.workers[1]));
}

std::uint64_t slot_bytes(const Point& point, const Options& options) {
    return round_up_to_pages(ping_pong_needs(point, options.shape).send_bytes);
}

class ThreadedPingPong final : public Case {
  public:
    ThreadedPingPong(const PairSetup& setup, const Job& job)
        : is_sender_(setup.pairing.is_sender),
          threads_(static_cast<std::uint64_t>(setup.options.workers[is_sender_ ? 0 : 1])),
          thread_pairs_(static_cast<std::uint64_t>(setup.options.workers[0]) *
                        static_cast<std::uint64_t>(setup.options.workers[1])),
          comm_(job.world.comm()),
          gpu_(job.gpu.in_use()),
          payload_(setup.point.type, setup.point.count, setup.options.shape, *setup.send.memory, setup.team.rank()),
          message_(predefined_type(setup.point.type), setup.point.count, setup.options.shape) {
        for (std::uint32_t slot = 0; slot < slot_count(setup.options); ++slot) {
            const std::uint64_t offset = slot * slot_bytes(setup.point, setup.options);
            slots_.sends.push_back({setup.pairing.partners[0], setup.send + offset, slot});
            slots_.receives.push_back({setup.pairing.partners[0], setup.recv + offset, slot});
        }
        validator_ = validator_for(slots_, payload_, setup.team.rank());
        validator_.prepare(0);
    }

    [[nodiscard]] Work work() const override {
        return {.holds_clock = is_sender_, .legs = 2, .message_bytes = payload_.sent_bytes()};
    }

    void run(const Batch& batch) override {
        deal(batch.untimed + batch.seconds.size(), [&](std::uint64_t iteration, std::uint64_t thread) {
            const Instant start = now();
            round_trip(iteration, thread);
            const double seconds = seconds_since(start);
            if (iteration >= batch.untimed) {
                batch.seconds[iteration - batch.untimed] = seconds;
            }
        });
    }

    std::optional<Mismatch> check(std::uint64_t seed, bool /*thorough*/) override {
        validator_.prepare(seed);
        deal(slots_.sends.size(),
             [&](std::uint64_t iteration, std::uint64_t /*thread*/) { round_trip(iteration, iteration); });
        return validator_.verify();
    }

  private:
    // The tag names the two threads that hold this iteration.
    void round_trip(std::uint64_t iteration, std::uint64_t slot) const {
        const auto tag = static_cast<int>(iteration % thread_pairs_);
        const Endpoint& out = slots_.sends[slot];
        const auto send = [&] { MPI_Send(out.buffer.data, message_.count(), message_.type(), out.peer, tag, comm_); };
        const auto receive = [&] {
            MPI_Recv(slots_.receives[slot].buffer.data, message_.count(), message_.type(), out.peer, tag, comm_,
                     MPI_STATUS_IGNORE);
        };
        is_sender_ ? (send(), receive()) : (receive(), send());
    }

    template <class Step>
    void deal(std::uint64_t iterations, Step step) {
        // Starting a thread takes far longer than a message, so no clock runs until both sides have all of theirs.
        std::barrier all_started(static_cast<std::ptrdiff_t>(threads_), [this]() noexcept { MPI_Barrier(comm_); });
        std::vector<std::future<void>> threads;
        for (std::uint64_t thread = 0; thread < threads_; ++thread) {
            threads.push_back(std::async(std::launch::async, [&, thread] {
                if (gpu_ != nullptr) {
                    gpu_->make_current();
                }
                all_started.arrive_and_wait();
                for (std::uint64_t iteration = thread; iteration < iterations; iteration += threads_) {
                    step(iteration, thread);
                    activity().note_progress();
                }
            }));
        }
        for (std::future<void>& thread : threads) {
            thread.get();
        }
    }

    bool is_sender_;
    std::uint64_t threads_;
    std::uint64_t thread_pairs_;
    MPI_Comm comm_;
    Accelerator* gpu_;
    Payload payload_;
    Message message_;
    Exchange slots_;
    Validator validator_;
};

class ThreadedBenchmark final : public PairBenchmark {
  public:
    using PairBenchmark::PairBenchmark;

    std::unique_ptr<Case> make_case(const Point& point, Pointer send, Pointer recv) override {
        return std::make_unique<ThreadedPingPong>(setup(point, send, recv), job_);
    }

    // Open MPI binds each of two ranks to one core, where threads that spin take turns of milliseconds.
    [[nodiscard]] std::vector<std::string> notes_on(const std::vector<Placement>& places) const override {
        const auto& threads = job_.options.workers;
        const bool share_cores = places[0].host == places[1].host && places[0].cores == places[1].cores;
        for (std::size_t side = 0; side < threads.size(); ++side) {
            const int users = share_cores ? threads[0] + threads[1] : threads.at(side);
            const int cores = hwloc_bitmap_weight(parse_bitmap(places[side].cores).get());
            if (users > std::max(cores, 1)) {
                return {
                    concat("On ", printable(places[side].host), ", ", users, " threads have ",
                           counted(static_cast<std::uint64_t>(cores), "core"),
                           ": the figures measure that sharing. Bind each rank to a core for each of its threads.")};
            }
        }
        return {};
    }

  private:
    [[nodiscard]] Needs buffer_needs(const Point& point) const override {
        const std::uint64_t bytes = slot_count(job_.options) * slot_bytes(point, job_.options);
        return {bytes, bytes};
    }
};

}  // namespace

std::unique_ptr<Benchmark> make_threaded_ping_pong(const Job& job) {
    return std::make_unique<ThreadedBenchmark>(
        job, only_pair(job),
        Heading{.before_title = {concat("# Number of Sender threads: ", job.options.workers[0], ' '),
                                 concat("# Number of Receiver threads: ", job.options.workers[1])}});
}

}  // namespace fabmark::mpi
