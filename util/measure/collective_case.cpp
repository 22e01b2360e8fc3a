#include "util/measure/collective_case.hpp"

#include <numeric>

#include "util/error.hpp"

namespace fabmark {

std::vector<int> CollectivePlan::roots() const {
    std::vector<int> roots(options.rotate_root ? static_cast<std::size_t>(group.ranks) : 1);
    std::iota(roots.begin(), roots.end(), options.root);
    return roots;
}

Layout CollectivePlan::layout(const Point& point, int root) const {
    Group rooted = group;
    rooted.root = root;
    return pattern.layout(rooted, options.shape.extent(point.count));
}

Sharing CollectivePlan::sharing(int root) const {
    return !pattern.rooted || root == group.rank ? root_sharing : other_sharing;
}

Needs CollectivePlan::needs(const Point& point) const {
    Needs needs;
    // A rotating root makes each rank the root in one turn and not in the next.
    for (const int root : {busiest_root(), options.rotate_root ? (group.rank + 1) % group.ranks : options.root}) {
        const Sides sides = sides_of(layout(point, root), sharing(root));
        needs.send_bytes = std::max(needs.send_bytes, sides.first_count * size_of(point.type));
        needs.recv_bytes = std::max(needs.recv_bytes, sides.second_count * size_of(point.type));
    }
    return needs;
}

Group group_of(const Team& team, const Options& options) {
    if (options.root >= team.size()) {
        throw Error::on_all_ranks(
            concat("the root is rank ", options.root, ", but the job has only ranks 0 to ", team.size() - 1));
    }
    return {team.rank(), team.size()};
}

CollectiveCase::CollectiveCase(Team& team, const CollectivePlan& plan, const Point& point, Pointer send, Pointer recv)
    : plan_(plan),
      point_(point),
      first_(send),
      second_(recv),
      payload_(point.type, point.count, plan.options.shape, *send.memory, team.rank()) {
    const Layout layout = plan.layout(point, plan.busiest_root());
    const auto longest = static_cast<double>(std::max(layout.send_count(), layout.recv_count()) * size_of(point.type));
    const double sent_share = static_cast<double>(payload_.sent_bytes()) /
                              static_cast<double>(std::max<std::uint64_t>(payload_.extent_bytes(), 1));
    work_ = {.message_bytes = payload_.sent_bytes(),
             .collective_bytes = team.max(longest * sent_share),
             .bus_factor = plan.pattern.bus_factor(team.size()),
             .turns = plan.roots().size(),
             .is_lopsided = plan.pattern.rooted || plan.pattern.among_neighbors};
    if (plan.options.rotate_root) {
        prepare((team.rank() + 1) % team.size(), 0);
    }
    prepare(plan.busiest_root(), 0);
}

CollectiveCase::Buffers CollectiveCase::buffers(int root) const {
    Layout layout = plan_.layout(point_, root);
    const Sides sides = sides_of(layout, plan_.sharing(root));
    const std::uint64_t bytes = size_of(point_.type);
    return {root, std::move(layout), sides.is_shared, first_ + sides.send_offset * bytes,
            (sides.is_shared ? first_ : second_) + sides.recv_offset * bytes};
}

void CollectiveCase::prepare(int root, std::uint64_t seed) {
    if (root != validated_root_) {
        const Buffers placed = buffers(root);
        Content kind = payload_.content();
        kind.ranks = plan_.group.ranks;
        kind.reduction = plan_.pattern.reduces ? Reduction::sum : Reduction::none;
        validator_ = {};
        validator_.add(placed.layout, placed.send, placed.recv, kind);
        validated_root_ = root;
    }
    validator_.prepare(seed);
}

std::optional<Mismatch> CollectiveCase::check(std::uint64_t seed, bool /*thorough*/) {
    prepare(next_root(), seed);
    run_once();
    return validator_.verify();
}

}  // namespace fabmark
