#pragma once

#include <memory>

#include "mpi/runtime/job.hpp"
#include "mpi/runtime/message.hpp"
#include "util/measure/ping_pong.hpp"
#include "util/measure/window.hpp"

namespace fabmark::mpi {

// A point-to-point benchmark. Each kind adds its needs and its case.
class PairBenchmark : public Benchmark {
  public:
    PairBenchmark(const Job& job, Pairing pairing, Heading heading)
        : job_(job),
          pairing_(std::move(pairing)),
          heading_(std::move(heading)),
          memory_(job.memory(pairing_.is_sender)) {}

    [[nodiscard]] Memory& memory() const override { return memory_; }
    [[nodiscard]] Heading heading() const override { return heading_; }

    [[nodiscard]] Needs needs(const Point& point) const override {
        Message::require_describable(point.count, job_.options.shape);
        return buffer_needs(point);
    }

  protected:
    [[nodiscard]] virtual Needs buffer_needs(const Point& point) const = 0;

    [[nodiscard]] PairSetup setup(const Point& point, Pointer send, Pointer recv) const {
        return {job_.world, pairing_, job_.options, point, send, recv};
    }

    Job job_;
    Pairing pairing_;

  private:
    Heading heading_;
    Memory& memory_;
};

// A Link::Carrier is made from the job, lives as long as the benchmark, and is given to each link.
template <class Link, bool aligned = false>
class PingPongBenchmark final : public PairBenchmark {
  public:
    PingPongBenchmark(const Job& job, Pairing pairing, Heading heading = {})
        : PairBenchmark(job, std::move(pairing), std::move(heading)), carrier_(job) {}

    std::unique_ptr<Case> make_case(const Point& point, Pointer send, Pointer recv) override {
        return std::make_unique<PingPong<Link, aligned>>(setup(point, send, recv), carrier_);
    }

  private:
    [[nodiscard]] Needs buffer_needs(const Point& point) const override {
        return ping_pong_needs(point, job_.options.shape);
    }

    typename Link::Carrier carrier_;
};

template <class Link, bool aligned = false>
class WindowBenchmark final : public PairBenchmark {
  public:
    WindowBenchmark(const Job& job, Pairing pairing, Direction direction, Heading heading = {})
        : PairBenchmark(job, std::move(pairing), std::move(heading)), direction_(direction), carrier_(job) {}

    std::unique_ptr<Case> make_case(const Point& point, Pointer send, Pointer recv) override {
        return std::make_unique<Window<Link, aligned>>(setup(point, send, recv), direction_, carrier_);
    }

  private:
    [[nodiscard]] Needs buffer_needs(const Point& point) const override {
        return WindowPlan(point, job_.options, pairing_, direction_).needs();
    }

    Direction direction_;
    typename Link::Carrier carrier_;
};

inline Pairing only_pair(const Job& job) { return pair_halves(job.world.rank(), 1); }

}  // namespace fabmark::mpi
