#include "mpi/pt2pt/partitioned.hpp"

#include "mpi/pt2pt/links.hpp"
#include "mpi/runtime/pair_benchmark.hpp"
#include "util/measure/overlap.hpp"
#include "util/text.hpp"

namespace fabmark::mpi {

#ifdef HAVE_MPI_PARTITIONED
namespace {

Point partition_of(Point point, const Options& options) {
    point.count /= options.partitions;
    return point;
}

class PartitionedPingPong final : public Case {
  public:
    PartitionedPingPong(const PairSetup& setup, MPI_Comm comm, BusyLoop& busy)
        : is_sender_(setup.pairing.is_sender),
          partitions_(static_cast<int>(setup.options.partitions)),
          comm_(comm),
          busy_(busy),
          payload_(setup.point.type, setup.point.count, setup.options.shape, *setup.send.memory, setup.team.rank()),
          message_(predefined_type(setup.point.type), setup.point.count, setup.options.shape) {
        const int peer = setup.pairing.partners[0];
        Exchange parts;
        for (std::uint32_t part = 0; part < setup.options.partitions; ++part) {
            parts.sends.push_back({peer, setup.send + part * payload_.extent_bytes(), part});
            parts.receives.push_back({peer, setup.recv + part * payload_.extent_bytes(), part});
        }
        validator_ = validator_for(parts, payload_, setup.team.rank());
        validator_.prepare(0);
        MPI_Psend_init(setup.send.data, partitions_, message_.count(), message_.type(), peer, data_tag, comm,
                       MPI_INFO_NULL, outgoing());
        MPI_Precv_init(setup.recv.data, partitions_, message_.count(), message_.type(), peer, data_tag, comm,
                       MPI_INFO_NULL, incoming());
    }

    [[nodiscard]] Work work() const override {
        return {.legs = 2,
                .message_bytes = static_cast<std::uint64_t>(partitions_) * payload_.sent_bytes(),
                .overlaps = true};
    }

    void run(const Batch& batch) override { time_overlap(batch, busy_, pure_s_, *this); }

    std::optional<Mismatch> check(std::uint64_t seed, bool /*thorough*/) override {
        validator_.prepare(seed);
        post();
        wait();
        return validator_.verify();
    }

    void before(bool /*is_first_pass*/) const { MPI_Barrier(comm_); }
    void post() { start(is_sender_); }

    void test() {
        int done = 0;
        MPI_Test(is_sender_ ? outgoing() : incoming(), &done, MPI_STATUS_IGNORE);
    }

    void wait() {
        MPI_Wait(is_sender_ ? outgoing() : incoming(), MPI_STATUS_IGNORE);
        start(!is_sender_);
        MPI_Wait(is_sender_ ? incoming() : outgoing(), MPI_STATUS_IGNORE);
    }

  private:
    MPI_Request* outgoing() { return requests_.at(0); }
    MPI_Request* incoming() { return requests_.at(1); }

    void start(bool sends) {
        MPI_Start(sends ? outgoing() : incoming());
        for (int part = 0; sends && part < partitions_; ++part) {
            MPI_Pready(part, *outgoing());
        }
    }

    bool is_sender_;
    int partitions_;
    MPI_Comm comm_;
    BusyLoop& busy_;
    RecentMedian pure_s_;
    Payload payload_;
    Message message_;
    Requests requests_{2};
    Validator validator_;
};

class PartitionedBenchmark final : public PairBenchmark {
  public:
    explicit PartitionedBenchmark(const Job& job)
        : PairBenchmark(job, only_pair(job), {.after_title = {concat("# Partitions: ", job.options.partitions, '\t')}}),
          busy_(job.options, job.gpu.in_use()) {}

    [[nodiscard]] std::uint64_t usable_count(std::uint64_t count) const override {
        return count - count % job_.options.partitions;
    }

    std::unique_ptr<Case> make_case(const Point& point, Pointer send, Pointer recv) override {
        return std::make_unique<PartitionedPingPong>(setup(partition_of(point, job_.options), send, recv),
                                                     job_.world.comm(), busy_);
    }

  private:
    [[nodiscard]] Needs buffer_needs(const Point& point) const override {
        const std::uint64_t bytes =
            job_.options.partitions * ping_pong_needs(partition_of(point, job_.options), job_.options.shape).send_bytes;
        return {bytes, bytes};
    }

    BusyLoop busy_;
};

}  // namespace

MakeBenchmark partitioned_ping_pong() {
    return [](const Job& job) { return std::make_unique<PartitionedBenchmark>(job); };
}
#else
MakeBenchmark partitioned_ping_pong() { return {}; }
#endif

}  // namespace fabmark::mpi
