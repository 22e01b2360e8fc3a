#pragma once

#include <cstdint>
#include <vector>

#include "util/measure/benchmark.hpp"
#include "util/measure/team.hpp"
#include "util/options/options.hpp"
#include "util/pattern/sharing.hpp"
#include "util/validate/payload.hpp"

// What the collective cases share, whichever library runs them.
namespace fabmark {

// One rank's part in a collective, at any size.
struct CollectivePlan {
    const Pattern& pattern;
    const Options& options;
    Group group;
    Sharing root_sharing = Sharing::separate;  // at the root, and on all ranks if there is none
    Sharing other_sharing = Sharing::separate;

    // The roots that the iterations take in turn.
    [[nodiscard]] std::vector<int> roots() const;

    // The root under which this rank's buffers are longest.
    [[nodiscard]] int busiest_root() const { return options.rotate_root ? group.rank : options.root; }

    [[nodiscard]] Layout layout(const Point& point, int root) const;
    [[nodiscard]] Sharing sharing(int root) const;
    [[nodiscard]] Needs needs(const Point& point) const;
};

// Throws on all ranks if the options name a root that the team lacks.
Group group_of(const Team& team, const Options& options);

class CollectiveCase : public Case {
  public:
    [[nodiscard]] Work work() const override { return work_; }
    std::optional<Mismatch> check(std::uint64_t seed, bool thorough) override;

  protected:
    // What one call works on.
    struct Buffers {
        int root;
        Layout layout;
        bool is_shared;
        Pointer send;
        Pointer recv;
    };

    CollectiveCase(Team& team, const CollectivePlan& plan, const Point& point, Pointer send, Pointer recv);

    [[nodiscard]] Buffers buffers(int root) const;

    // The root of the next operation, and that operation, run to its end.
    [[nodiscard]] virtual int next_root() const = 0;
    virtual void run_once() = 0;

    Work work_;

  private:
    void prepare(int root, std::uint64_t seed);

    const CollectivePlan& plan_;
    Point point_;
    Pointer first_;
    Pointer second_;
    Payload payload_;
    Validator validator_;
    int validated_root_ = -1;
};

}  // namespace fabmark
