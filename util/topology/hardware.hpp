#pragma once

#include <string>
#include <vector>

#include "util/measure/team.hpp"
#include "util/text.hpp"
#include "util/topology/placement.hpp"

// The devices of a job's nodes, and how each rank sits among them. What the system does not tell is 0 or empty.
namespace fabmark {

struct PcieLink {
    double gt_per_s = 0;
    double lanes = 0;
    double most_gt_per_s = 0;
    double most_lanes = 0;

    // What the lanes carry after their line code.
    [[nodiscard]] double gbps() const { return lanes * gt_per_s * (gt_per_s < 8 ? 0.8 : 128.0 / 130); }

    // "x16 at 32 GT/s".
    [[nodiscard]] std::string text() const;
};

// GH200, GB200, GB300 and GB10, whose data reaches the CPU over NVLink-C2C and not over PCIe.
inline bool is_on_grace(const std::string& gpu_name) {
    return contains(gpu_name, "GH200") || contains(gpu_name, "NVIDIA GB");
}

// One port of a network card.
struct Nic {
    std::string name;
    std::string kind;  // "InfiniBand", "RoCE", "RDMA" or "Ethernet"
    bool is_up = false;
    double gbps = 0;
    std::string pci_address{};
    std::string numa{};
    std::string driver{};
    std::string firmware{};
    std::string cable{};  // the same for devices that share one physical port
    PcieLink pcie{};

    [[nodiscard]] bool has_rdma() const { return kind != "Ethernet"; }
};

struct Node {
    std::string host;
    std::string cpu{};
    std::string kernel{};
    std::string gpu_driver{};
    std::vector<Nic> nics{};
};

// What lies near one rank. NUMA nodes are lists of the system's numbers, as in "0-1".
struct Surroundings {
    std::string numa;
    std::string gpu_numa{};
    PcieLink gpu_pcie{};
    std::string nics{};      // the nearest to its GPU, or else to its cores, with commas between equals
    std::string nic_path{};  // "PCIe switch", "NUMA node" or "far": what they have in common
    bool gpu_is_on_grace = false;

    // An idle GPU lowers the speed of its link, but keeps the lanes. On Grace, one lane is enough to control it.
    [[nodiscard]] bool gpu_has_lost_lanes() const { return !gpu_is_on_grace && gpu_pcie.lanes < gpu_pcie.most_lanes; }
};

struct Hardware {
    std::vector<Node> nodes;
    std::vector<Surroundings> ranks;  // one for each placement
    double core_to_core_ns = 0;
};

// This node, and the surroundings of the given placements on it.
Hardware survey_node(const std::string& host, const std::vector<Placement>& placements, const std::string& sysfs);

// All nodes, on every rank. One rank on each node looks, since a scan of the PCI tree is slow.
Hardware survey_hardware(Team& team, const std::vector<Placement>& placements);

// What is badly placed, degraded or unlike the rest, besides remarks_on_sharing().
std::vector<std::string> remarks_on_hardware(const Hardware& hardware);

}  // namespace fabmark
