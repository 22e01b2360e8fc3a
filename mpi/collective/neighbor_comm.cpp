#include "mpi/collective/neighbor_comm.hpp"

#include "util/measure/clock.hpp"
#include "util/pattern/neighbors.hpp"
#include "util/text.hpp"

namespace fabmark::mpi {

NeighborComm::NeighborComm(const Job& job) {
    World& world = job.world;
    const Neighborhood& wanted = job.options.neighborhood;
    world.agree([&] {
        if (wanted.edges) {
            neighbors_ = graph_neighbors(world.rank(), world.size(), *wanted.edges);
            return;
        }
        std::vector<int> extents(static_cast<std::size_t>(wanted.dimensions));
        MPI_Dims_create(world.size(), wanted.dimensions, extents.data());
        neighbors_ = grid_neighbors(world.rank(), extents, wanted.radius);
        lines_.push_back("Dimensions size = " + join(extents, " ") + ' ');
    });

    const std::vector<int>& sources = neighbors_.sources;
    const std::vector<int>& destinations = neighbors_.destinations;
    // Never empty, so it also stands in for a list of no ranks, which must not be null.
    const std::vector<int> weights(std::max(sources.size(), destinations.size()) + 1, 1);
    const auto ranks_of = [&](const std::vector<int>& ranks) { return ranks.empty() ? weights.data() : ranks.data(); };
    const Instant start = now();
    MPI_Dist_graph_create_adjacent(world.comm(), static_cast<int>(sources.size()), ranks_of(sources), weights.data(),
                                   static_cast<int>(destinations.size()), ranks_of(destinations), weights.data(),
                                   MPI_INFO_NULL, 0, &comm_);
    const double mean_s = world.sum(seconds_since(start)) / world.size();
    lines_.push_back("Time took to create topology graph:" + fixed(mean_s * 1e6) + " us.");
}

NeighborComm::~NeighborComm() {
    if (may_communicate()) {
        MPI_Comm_free(&comm_);
    }
}

}  // namespace fabmark::mpi
