#include "util/topology/hardware.hpp"

#include <algorithm>
#include <iomanip>
#include <iterator>
#include <map>
#include <set>

#include "util/text.hpp"
#include "util/topology/core_distance.hpp"
#include "util/topology/hwloc.hpp"
#include "util/topology/launcher.hpp"

namespace fabmark {
namespace {

// Visits every field in one order, which is how a survey travels between ranks.
template <class Visit>
void visit_fields(Hardware& one_node, Visit visit) {
    const auto each = [&](auto&... fields) { (visit(fields), ...); };
    const auto link = [&](PcieLink& l) { each(l.gt_per_s, l.lanes, l.most_gt_per_s, l.most_lanes); };
    Node& node = one_node.nodes[0];
    std::size_t nics = node.nics.size();
    std::size_t ranks = one_node.ranks.size();
    each(node.host, node.cpu, node.kernel, node.gpu_driver, nics, ranks);
    node.nics.resize(nics);
    one_node.ranks.resize(ranks);
    for (Nic& n : node.nics) {
        each(n.name, n.kind, n.is_up, n.gbps, n.pci_address, n.numa, n.driver, n.firmware, n.cable);
        link(n.pcie);
    }
    for (Surroundings& near : one_node.ranks) {
        each(near.numa, near.gpu_numa, near.nics, near.nic_path, near.gpu_is_on_grace);
        link(near.gpu_pcie);
    }
}

template <class Field>
decltype(auto) in_stream(Field& field) {
    if constexpr (std::is_same_v<Field, std::string>) {
        return std::quoted(field);
    } else {
        return field;
    }
}

void remark_on_ranks(const Hardware& hardware, std::vector<std::string>& remarks) {
    std::map<std::string, std::vector<int>> findings;
    for (std::size_t rank = 0; rank < hardware.ranks.size(); ++rank) {
        const Surroundings& near = hardware.ranks[rank];
        const auto find = [&](bool holds, const std::string& what) {
            if (holds) {
                findings[what].push_back(static_cast<int>(rank));
            }
        };
        const Bitmap own = parse_bitmap(near.numa);
        find(hwloc_bitmap_weight(own.get()) > 1, "Not bound to one NUMA node, so the figures will vary");
        find(!near.gpu_numa.empty() && hwloc_bitmap_intersects(own.get(), parse_bitmap(near.gpu_numa).get()) == 0,
             "Bound to another NUMA node than that of the GPU");
        find(near.nic_path == "far" && hardware.nodes.size() > 1, "The nearest NIC is on another NUMA node");
        find(near.gpu_has_lost_lanes(),
             concat("The GPU's PCIe link has ", near.gpu_pcie.lanes, " of its ", near.gpu_pcie.most_lanes, " lanes"));
    }
    for (const auto& [what, ranks] : findings) {
        remarks.push_back(concat(what, ": ", rank_list(ranks), '.'));
    }
}

void remark_on_nics(const Hardware& hardware, std::vector<std::string>& remarks) {
    std::map<std::string, std::vector<std::string>> findings;
    for (const Node& node : hardware.nodes) {
        std::map<std::string, double> cable_gbps;
        for (const Nic& nic : node.nics) {
            cable_gbps[nic.cable] += nic.is_up ? nic.pcie.gbps() : 0;
        }
        for (const Nic& nic : node.nics) {
            if (nic.is_up && nic.pcie.lanes > 0 && cable_gbps[nic.cable] < nic.gbps) {
                findings[concat("PCIe (", nic.pcie.text(), ") carries ", fixed(cable_gbps[nic.cable], 0),
                                " Gb/s of the link's ", nic.gbps)]
                    .push_back(concat(nic.name, " on ", node.host));
            }
        }
    }
    for (const auto& [what, nics] : findings) {
        remarks.push_back(printable(concat(what, ": ", some_of(nics, 3), '.')));
    }
}

void remark_on_unlike_nodes(const Hardware& hardware, std::vector<std::string>& remarks) {
    std::map<std::string, std::map<std::string, std::vector<std::string>>> hosts;  // by trait, then by its value
    for (const Node& node : hardware.nodes) {
        std::set<std::string> firmware;
        std::multiset<double> rates;
        for (const Nic& nic : node.nics) {
            if (nic.is_up && nic.has_rdma()) {
                firmware.insert(nic.firmware);
                rates.insert(nic.gbps);
            }
        }
        hosts["NIC firmware"][join(firmware, "+")].push_back(node.host);
        hosts["active RDMA links (Gb/s)"][join(rates, "+")].push_back(node.host);
        hosts["GPU driver"][node.gpu_driver].push_back(node.host);
    }
    for (const auto& [trait, values] : hosts) {
        std::vector<std::string> parts;
        for (const auto& [value, names] : values) {
            parts.push_back(concat(value.empty() ? "none" : value, " on ", some_of(names, 3)));
        }
        if (parts.size() > 1) {
            remarks.push_back(printable(concat("The nodes differ in ", trait, ": ", join(parts, "; "), '.')));
        }
    }
}

}  // namespace

std::string PcieLink::text() const { return lanes == 0 ? "" : concat('x', lanes, " at ", gt_per_s, " GT/s"); }

Hardware survey_hardware(Team& team, const std::vector<Placement>& placements) {
    const auto& hosts = team.hosts();
    const std::string& host = hosts[static_cast<std::size_t>(team.rank())];
    std::ostringstream own;
    team.agree([&] {
        if (std::find(hosts.begin(), hosts.end(), host) - hosts.begin() == team.rank()) {
            std::vector<Placement> here;
            std::copy_if(placements.begin(), placements.end(), std::back_inserter(here),
                         [&](const Placement& placement) { return placement.host == host; });
            // hwloc's variable for reading a saved copy of a machine.
            Hardware found = survey_node(host, here, environment("HWLOC_FSROOT").value_or("") + "/sys");
            visit_fields(found, [&](auto& field) { own << in_stream(field) << ' '; });
        }
    });

    Hardware all{.core_to_core_ns = core_to_core_ns(team)};
    std::map<std::string, std::vector<Surroundings>> unclaimed;
    for (const std::string& text : team.gather(own.str())) {
        if (!text.empty()) {
            Hardware found{{Node{}}, {}};
            std::istringstream stream(text);
            visit_fields(found, [&](auto& field) { stream >> in_stream(field); });
            all.nodes.push_back(found.nodes[0]);
            unclaimed[found.nodes[0].host].assign(found.ranks.rbegin(), found.ranks.rend());
        }
    }
    for (const Placement& placement : placements) {
        all.ranks.push_back(unclaimed.at(placement.host).back());
        unclaimed.at(placement.host).pop_back();
    }
    return all;
}

std::vector<std::string> remarks_on_hardware(const Hardware& hardware) {
    std::vector<std::string> remarks;
    remark_on_ranks(hardware, remarks);
    remark_on_nics(hardware, remarks);
    remark_on_unlike_nodes(hardware, remarks);
    return remarks;
}

}  // namespace fabmark
