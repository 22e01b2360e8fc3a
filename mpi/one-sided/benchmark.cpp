#include "mpi/one-sided/benchmark.hpp"

#include <array>
#include <new>
#include <utility>

#include "mpi/one-sided/window.hpp"
#include "mpi/runtime/message.hpp"
#include "util/error.hpp"

namespace fabmark::mpi {
namespace {

// One rank's part in a test, at any size.
struct Role {
    Job job;
    RmaOperation operation;
    RmaTest test;
    Flow flow;

    [[nodiscard]] bool is_first() const { return job.world.rank() == 0; }
    [[nodiscard]] bool originates() const { return is_first() || flow != Flow::one_way; }
    [[nodiscard]] bool is_target() const { return !is_first() || flow != Flow::one_way; }
    [[nodiscard]] bool computes() const { return operation.effect != Effect::put && operation.effect != Effect::get; }

    // The origin's buffer holds its data, then what it fetches, then what it compares with.
    [[nodiscard]] std::uint64_t origin_parts() const {
        return operation.effect == Effect::compare_and_swap ? 3 : (operation.effect == Effect::fetch_and_add ? 2 : 1);
    }

    [[nodiscard]] std::uint64_t exposed_bytes(const Point& point) const {
        // Whole pages: libraries pack the ranks' windows together, and MPICH 4.0 misplaces one that is not aligned.
        return round_up_to_pages(std::max<std::uint64_t>(is_target() ? point.window * point.bytes() : 0, 1));
    }
};

Flow flow_of(RmaTest test, Epoch epoch) {
    if (test == RmaTest::two_way_bandwidth) {
        return Flow::both_at_once;
    }
    return test == RmaTest::latency && !is_passive(epoch) ? Flow::in_turn : Flow::one_way;
}

class RmaCase final : public Case {
  public:
    RmaCase(const Role& role, const Point& point, Pointer origin, std::shared_ptr<const RmaWindow> window)
        : role_(role),
          point_(point),
          bytes_(point.window * point.bytes()),
          origin_(origin),
          message_(predefined_type(point.type, role.computes()), point.count, {}),
          window_(std::move(window)),
          epochs_(epochs()) {
        validators_.push_back(validator(true));
        if (role.operation.effect == Effect::compare_and_swap) {
            validators_.push_back(validator(false));
        }
        locally([&] { validators_[0].prepare(0); });
    }

    [[nodiscard]] Work work() const override {
        const double windows = role_.test == RmaTest::latency ? 0 : (role_.flow == Flow::both_at_once ? 2 : 1);
        return {.holds_clock = role_.is_first(),
                .legs = role_.flow == Flow::in_turn ? 2.0 : 1.0,
                .message_bytes = point_.bytes(),
                .messages = windows * static_cast<double>(point_.window)};
    }

    void run(const Batch& batch) override {
        role_.operation.time(batch, epochs_);
        // A passive target must not go on to write to its window, or free it, while the origin is still at work.
        role_.job.world.barrier();
    }

    std::optional<Mismatch> check(std::uint64_t seed, bool /*thorough*/) override {
        std::optional<Mismatch> mismatch;
        for (Validator& validator : validators_) {
            locally([&] { validator.prepare(seed); });
            role_.job.world.barrier();
            run({.untimed = 1});
            locally([&] { mismatch = mismatch ? mismatch : validator.verify(); });
        }
        return mismatch;
    }

  private:
    [[nodiscard]] Epochs epochs() const {
        const Epoch kind = role_.job.options.epoch;
        const Exclusive exclusive = role_.operation.exclusive;
        const bool is_exclusive =
            exclusive == Exclusive::always || (exclusive == Exclusive::with_lock_epochs && kind == Epoch::lock);
        const auto part = [&](std::uint64_t index) {
            return role_.originates() && index < role_.origin_parts() ? origin_.data + index * bytes_ : nullptr;
        };
        return {kind,
                role_.flow,
                role_.is_first(),
                is_exclusive ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED,
                window_->peer_group(),
                {part(0), part(1), part(2), message_.count(), message_.type(), window_->peer(), window_->peer_start(),
                 window_->handle()},
                point_.window,
                point_.bytes()};
    }

    // With passive epochs, only a lock orders a rank's own loads and stores against its peer's accesses.
    template <class Step>
    void locally(Step step) {
        const bool locks = is_passive(epochs_.kind) && role_.is_target();
        if (locks) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, role_.job.world.rank(), 0, window_->handle());
        }
        step();
        if (locks) {
            MPI_Win_unlock(role_.job.world.rank(), window_->handle());
        }
    }

    // A block is named after the origin that accesses it. `swaps` is false for a comparison that is to fail.
    [[nodiscard]] Validator validator(bool swaps) const {
        const Effect effect = role_.operation.effect;
        const bool adds = effect == Effect::add || effect == Effect::fetch_and_add;
        const int own = role_.job.world.rank();
        const int peer = window_->peer();
        const auto data = [&](int source, int origin, bool inverted = false) {
            return Content{point_.type, adds ? Reduction::sum : Reduction::none, 2,
                           source,      static_cast<std::uint32_t>(origin),      0,
                           inverted};
        };
        Validator validator;
        if (role_.originates() && effect == Effect::get) {
            validator.add_output(origin_, 0, bytes_, data(peer, own));
        } else if (role_.originates()) {
            validator.add_input(origin_, 0, bytes_, data(own, own));
            if (role_.origin_parts() > 1) {
                validator.add_output(origin_ + bytes_, 0, bytes_, data(peer, own));
            }
            if (effect == Effect::compare_and_swap) {
                validator.add_input(origin_, 2 * bytes_, bytes_, data(peer, own, !swaps));
            }
        }
        if (role_.is_target() && effect != Effect::put) {
            validator.add_input(window_->own(), 0, bytes_, data(own, peer));
        }
        if (role_.is_target() && effect != Effect::get) {
            validator.add_output(window_->own(), 0, bytes_, data(adds ? all_ranks : (swaps ? peer : own), peer));
        }
        return validator;
    }

    const Role& role_;
    Point point_;
    std::uint64_t bytes_;
    Pointer origin_;
    Message message_;
    std::shared_ptr<const RmaWindow> window_;
    Epochs epochs_;
    std::vector<Validator> validators_;
};

const char* memory_label(Place place) {
    if (place == Place::host) {
        return "HOST (H)";
    }
    return place == Place::device ? "DEVICE (D)" : "MANAGED (M)";
}

// OMB frees each size's window, and after that glibc keeps freed blocks as large. A library that buffers each
// operation otherwise takes new pages for it, at a seventh of the rate.
void release_as_omb_does(std::uint64_t bytes) { ::operator delete(::operator new(bytes, std::nothrow)); }

class RmaBenchmark final : public Benchmark {
  public:
    explicit RmaBenchmark(const Role& role) : role_(role), memory_(role.job.memory(role.is_first())) {}

    [[nodiscard]] Memory& memory() const override { return memory_; }

    [[nodiscard]] Heading heading() const override {
        constexpr std::array kinds{"MPI_Win_create", "MPI_Win_allocate", "MPI_Win_create_dynamic"};
        constexpr std::array epochs{"MPI_Win_flush",       "MPI_Win_flush_local",
                                    "MPI_Win_lock/unlock", "MPI_Win_lock_all/unlock_all",
                                    "MPI_Win_fence",       "MPI_Win_post/start/complete/wait"};
        const Options& options = role_.job.options;
        Heading heading{
            .after_title = {concat("# Window creation: ", kinds.at(static_cast<std::size_t>(options.window_kind))),
                            concat("# Synchronization: ", epochs.at(static_cast<std::size_t>(options.epoch)))}};
        if (!options.accelerator.empty()) {
            heading.after_type = {concat("# Rank 0 Memory on ", memory_label(options.places[0]),
                                         " and Rank 1 Memory on ", memory_label(options.places[1]))};
        }
        if (options.window_kind == WindowKind::allocate && !library_allocates(options)) {
            heading.notes = {"MPI_Win_allocate gives only host memory, so the window is made with MPI_Win_create."};
        }
        return heading;
    }

    [[nodiscard]] Needs needs(const Point& point) const override {
        if (role_.operation.effect == Effect::compare_and_swap && traits_of(point.type).is_float()) {
            throw Error("MPI_Compare_and_swap takes only integers; choose mpi_char, mpi_int or mpi_int64_t with -T");
        }
        const bool by_library = library_allocates(role_.job.options);
        const std::uint64_t exposed = role_.exposed_bytes(point);
        return {role_.originates() ? role_.origin_parts() * point.window * point.bytes() : 0, by_library ? 0 : exposed,
                by_library ? exposed : 0};
    }

    // All sizes share the library's memory as they share Fabmark's: new pages would take longer than the timing.
    void reserve(const Needs& most) override {
        if (library_allocates(role_.job.options)) {
            allocated_ = std::make_shared<RmaWindow>(role_.job, Pointer{&memory_}, most.library_bytes);
        }
    }

    std::unique_ptr<Case> make_case(const Point& point, Pointer send, Pointer recv) override {
        if (!allocated_ && role_.test != RmaTest::latency) {
            release_as_omb_does(std::exchange(last_window_bytes_, point.window * point.bytes()));
        }
        auto window =
            allocated_ ? allocated_ : std::make_shared<RmaWindow>(role_.job, recv, role_.exposed_bytes(point));
        return std::make_unique<RmaCase>(role_, point, send, std::move(window));
    }

  private:
    Role role_;
    Memory& memory_;
    std::shared_ptr<const RmaWindow> allocated_;
    std::uint64_t last_window_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Benchmark> make_rma_benchmark(const Job& job, const RmaOperation& operation, RmaTest test) {
    if (test == RmaTest::two_way_bandwidth && is_passive(job.options.epoch)) {
        throw Error::on_all_ranks("this test works only with -s pscw or -s fence");
    }
    return std::make_unique<RmaBenchmark>(Role{job, operation, test, flow_of(test, job.options.epoch)});
}

}  // namespace fabmark::mpi
