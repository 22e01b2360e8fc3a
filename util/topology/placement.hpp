#pragma once

#include <set>
#include <string>
#include <vector>

#include "util/measure/team.hpp"
#include "util/memory/accelerator.hpp"

namespace fabmark {

// Where one rank runs.
struct Placement {
    std::string host;
    std::string cores;  // the cores that it may use, by hwloc's logical index, as in "0-3,8"
    std::string gpu_uuid{};
    std::string gpu_name{};
    std::string gpu_pci_address{};
    bool gpu_is_cpu = false;
};

// Every rank's, on every rank. `gpu` is null on a rank that uses none.
std::vector<Placement> gather_placements(Team& team, const Accelerator* gpu);

// Of placements, or of anything else that has a host.
template <class Ranks>
std::size_t count_nodes(const Ranks& ranks) {
    std::set<std::string> hosts;
    for (const auto& rank : ranks) {
        hosts.insert(rank.host);
    }
    return hosts.size();
}

// The first set of ranks that share a GPU, or that outnumber the cores they may use. Empty if there is none.
std::vector<int> ranks_sharing_gpu(const std::vector<Placement>& placements);
std::vector<int> ranks_sharing_cores(const std::vector<Placement>& placements);

// What the user must know to read the figures right.
std::vector<std::string> remarks_on_sharing(const std::vector<Placement>& placements);

// "ranks 0-3, 8".
std::string rank_list(const std::vector<int>& ranks);

}  // namespace fabmark
