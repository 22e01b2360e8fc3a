#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "c/fabmark/pairs/model.hpp"
#include "util/text.hpp"

namespace fabmark::command::pairs {

// What a run can show of the NICs. NCCL spreads its GPUs over those that are equally near them; MPI may take any.
struct Coverage {
    explicit Coverage(const Fabric& fabric) : nodes(fabric.node_ends.size()) {
        if (nodes < 2) {
            return;
        }
        for (const std::vector<std::uint32_t>& ends : fabric.node_ends) {
            std::set<std::string> seen;
            for (const std::uint32_t end : ends) {
                const std::vector<std::string> near = split(fabric.plan.ends[end].nic, ',');
                const bool is_free = near.size() > 1 && !fabric.plan.uses_nccl;
                has_free_choice = has_free_choice || is_free;
                for (const std::string& nic : near) {
                    const bool is_shared = !seen.insert(nic).second;
                    has_merged_rails =
                        has_merged_rails || (is_free && is_shared && fabric.plan.between == Between::nodes);
                }
            }
            nics += seen.size() - seen.count("");
        }
    }

    // What a healthy verdict must add, with a space before it.
    [[nodiscard]] std::string text() const {
        if (has_free_choice) {
            return " That holds for whichever NICs MPI took, and not for each NIC.";
        }
        return nics == 0 ? "" : concat(" That covers ", counted(nics, "NIC"), " on ", nodes, " nodes.");
    }

    std::uint64_t nodes;
    std::uint64_t nics = 0;  // of all nodes, that the ranks may use
    bool has_free_choice = false;
    bool has_merged_rails = false;  // several were asked for, and may all have had one NIC
};

}  // namespace fabmark::command::pairs
