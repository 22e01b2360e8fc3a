#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "c/fabmark/pairs/model.hpp"
#include "util/text.hpp"

namespace fabmark::command::pairs {

// What a run can show of the NICs. NCCL spreads its GPUs over those that are equally near them; MPI may take any.
struct Coverage {
    explicit Coverage(const Fabric& fabric) {
        if (fabric.node_ends.size() < 2) {
            return;
        }
        for (const std::vector<std::uint32_t>& ends : fabric.node_ends) {
            std::set<std::string> seen;
            bool has_choice = false;
            for (const std::uint32_t end : ends) {
                const std::vector<std::string> near = split(fabric.plan.ends[end].nic, ',');
                const bool is_free = near.size() > 1 && !fabric.plan.uses_nccl;
                has_free_choice = has_free_choice || is_free;
                has_choice = has_choice || near.size() > 1;
                most_near = std::max(most_near, near.size());
                for (const std::string& nic : near) {
                    const bool is_shared = !seen.insert(nic).second;
                    has_merged_rails =
                        has_merged_rails || (is_free && is_shared && fabric.plan.between == Between::nodes);
                }
            }
            nics_by_node.push_back(seen.size() - seen.count(""));
            has_free_choice = has_free_choice || (has_choice && ends.size() < seen.size());
        }
    }

    // What a healthy verdict must add, with a space before it.
    [[nodiscard]] std::string text() const {
        if (has_free_choice) {
            return " That holds for whichever NICs the library took, and not for each NIC.";
        }
        const std::size_t nics = std::reduce(nics_by_node.begin(), nics_by_node.end());
        return nics == 0 ? "" : concat(" That covers ", counted(nics, "NIC"), " on ", nics_by_node.size(), " nodes.");
    }

    std::vector<std::size_t> nics_by_node;  // that its ranks may use; empty for one node
    std::size_t most_near = 0;              // to any one rank
    bool has_free_choice = false;
    bool has_merged_rails = false;  // several were asked for, and may all have had one NIC
};

}  // namespace fabmark::command::pairs
