#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "util/measure/case.hpp"
#include "util/measure/timing.hpp"
#include "util/memory/memory.hpp"
#include "util/topology/placement.hpp"

namespace fabmark {

// One row of a sweep.
struct Point {
    DataType type = DataType::int8;
    std::uint64_t count = 0;
    std::uint64_t window = 1;

    [[nodiscard]] std::uint64_t bytes() const { return count * size_of(type); }
};

// The memory that one rank needs for one point.
struct Needs {
    std::uint64_t send_bytes = 0;
    std::uint64_t recv_bytes = 0;
    std::uint64_t library_bytes = 0;  // host memory that the library allocates on request
};

// OMB's counts of iterations.
struct UsualCounts {
    Counts small;
    Counts large;
    std::uint64_t largest_small_bytes = 8192;

    [[nodiscard]] Counts at(const Point& point) const { return point.bytes() <= largest_small_bytes ? small : large; }
};

constexpr UsualCounts latency_counts{{10000, 100}, {1000, 10}};
constexpr UsualCounts bandwidth_counts{{100, 10}, {20, 2}};
constexpr UsualCounts collective_counts{{1000, 100}, {100, 10}};

// The lines of a table's heading that depend on the run.
struct Heading {
    std::vector<std::string> before_title{};
    std::vector<std::string> after_title{};
    std::vector<std::string> after_type{};
    std::vector<std::string> notes{};  // Fabmark's own, without the '#'
};

// One program, set up for one job. The sweep gives it buffers and asks it for a case at each size.
class Benchmark {
  public:
    virtual ~Benchmark() = default;

    // Where this rank's buffers are.
    [[nodiscard]] virtual Memory& memory() const = 0;

    [[nodiscard]] virtual Heading heading() const { return {}; }

    // What the user must know of the ranks' places, beyond what holds for every program.
    [[nodiscard]] virtual std::vector<std::string> notes_on(const std::vector<Placement>& /*places*/) const {
        return {};
    }

    // The elements that a request for `count` really moves. Only a request for none gives a row of none.
    [[nodiscard]] virtual std::uint64_t usable_count(std::uint64_t count) const { return count; }

    // Throws if the point cannot run. Does not communicate.
    [[nodiscard]] virtual Needs needs(const Point& point) const = 0;

    // Before the first case, with the most that any will need. Collective.
    virtual void reserve(const Needs& /*most*/) {}

    // Collective.
    virtual std::unique_ptr<Case> make_case(const Point& point, Pointer send, Pointer recv) = 0;
};

}  // namespace fabmark
