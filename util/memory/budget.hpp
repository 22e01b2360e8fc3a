#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/measure/team.hpp"
#include "util/memory/accelerator.hpp"

namespace fabmark {

// What one rank will allocate. Managed memory may end up on either side, so it counts for both.
struct Demand {
    std::uint64_t host_bytes = 0;
    std::uint64_t device_bytes = 0;
    std::uint64_t managed_bytes = 0;

    void add(Place place, std::uint64_t bytes);
};

// One rank's demand, and what that rank sees free.
struct Claim {
    std::string host;
    std::string gpu_uuid;
    bool gpu_shares_host_memory = false;
    Demand demand;
    std::uint64_t free_host_bytes = 0;
    std::uint64_t free_device_bytes = 0;
};

// Empty if the claims fit every node and every GPU. Otherwise the message for the user.
std::string find_shortage(const std::vector<Claim>& claims);

// Throws on all ranks if some node or GPU cannot hold what its ranks need. `gpu` is null on a rank that uses none.
void require_memory(Team& team, const Demand& demand, Accelerator* gpu);

}  // namespace fabmark
