#pragma once

#include "mpi/runtime/world.hpp"
#include "util/options/options.hpp"
#include "util/topology/rank_gpu.hpp"

namespace fabmark::mpi {

// What a benchmark is set up from.
struct Job {
    World& world;
    const Options& options;
    RankGpu& gpu;

    // The memory of this rank's side. Collective: throws on all ranks if one of them lacks the GPU that it needs.
    [[nodiscard]] Memory& memory(bool is_sender = true) const {
        const Place place = options.places[is_sender ? 0 : 1];
        world.agree([&] {
            if (place != Place::host || options.busy_target != BusyTarget::cpu) {
                gpu.get();
            }
        });
        return place == Place::host ? host_memory() : gpu.get().memory(place);
    }
};

}  // namespace fabmark::mpi
