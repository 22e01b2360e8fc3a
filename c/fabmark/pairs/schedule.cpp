#include "c/fabmark/pairs/schedule.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "c/fabmark/common/rails.hpp"
#include "util/error.hpp"
#include "util/limits.hpp"

namespace fabmark::command::pairs {
namespace {

using Ends = std::vector<std::uint32_t>;

// So that node9 stands before node10, and neighbors in a rack are neighbors here.
struct ByName {
    bool operator()(const std::string& a, const std::string& b) const { return strverscmp(a.c_str(), b.c_str()) < 0; }
};

std::vector<End> all_ends(const Plan& plan, const std::vector<Placement>& placements, const Hardware& hardware) {
    std::map<std::string, std::map<std::string, double>> rates;
    for (const Node& node : hardware.nodes) {
        for (const Nic& nic : node.nics) {
            rates[node.host][nic.name] = nic.gbps;
        }
    }
    std::map<std::string, std::vector<End>, ByName> nodes;
    for (std::uint32_t rank = 0; rank < placements.size(); ++rank) {
        const std::string& host = placements[rank].host;
        const Surroundings& near = hardware.ranks[rank];
        nodes[host].push_back({host, rank, 0, near.nics, placements[rank].gpu_pci_address,
                               plan.is_on_device ? near.gpu_numa : near.numa, rates[host][split(near.nics, ',')[0]]});
    }
    std::vector<End> all;
    for (auto& [host, ends] : nodes) {
        sort_into_rails(ends, [](const End& end) { return end.gpu; });
        for (std::uint32_t rail = 0; rail < ends.size(); ++rail) {
            all.emplace_back(ends[rail]).rail = rail;
        }
    }
    return all;
}

std::string steered(const std::string& nearest, const std::vector<Nic>& nics, const std::string& ucx_devices) {
    const auto is_listed = [](const std::string& list, const std::string& name) {
        return contains(',' + list + ',', ',' + name + ',');
    };
    const auto usual =
        std::find_if(nics.begin(), nics.end(), [&](const Nic& nic) { return is_listed(nearest, nic.name); });
    // A list that starts with ^ excludes.
    if (usual == nics.end() || ucx_devices.starts_with('^')) {
        return nearest;
    }
    std::vector<std::string> near;
    std::vector<std::string> far;
    for (const Nic& nic : nics) {
        if ((is_listed(ucx_devices, nic.name) || is_listed(ucx_devices, nic.name + ":1")) && nic.is_up &&
            nic.has_rdma() == usual->has_rdma() && nic.gbps >= usual->gbps) {
            (is_listed(nearest, nic.name) ? near : far).push_back(nic.name);
        }
    }
    return near.empty() && far.empty() ? nearest : join(near.empty() ? far : near, ",");
}

// A place counts if on any node it adds something, so that a node which has lost a NIC is still tested there.
std::set<std::uint32_t> telling_rails(const Plan& plan, const std::vector<End>& ends) {
    std::set<std::uint32_t> rails;
    std::map<std::array<std::string, 3>, std::size_t> users;
    for (const End& end : ends) {
        const std::size_t room = plan.is_on_device ? 1 : split(end.nic, ',').size();
        if (++users[{end.host, plan.is_on_device ? "" : end.nic, end.gpu}] <= room || plan.between == Between::ranks) {
            rails.insert(end.rail);
        }
    }
    return rails;
}

// The circle method: players meet whose sum is `turn`, and the one who is left meets the last, if their count is even.
Round circle_round(std::uint32_t players, std::uint32_t turn) {
    const std::uint32_t circle = players - 1 + players % 2;
    Round round;
    for (std::uint32_t player = 0; player < circle; ++player) {
        const std::uint32_t other = (turn + circle - player) % circle;
        if (player < other || (player == other && circle < players)) {
            round.emplace_back(player, player == other ? circle : other);
        }
    }
    return round;
}

// All against all; or for a few `partners`, the two neighbors, who are likely to share a switch, and some far away.
void for_each_meeting(std::size_t count, std::uint64_t partners, const std::function<void(const Round&)>& visit) {
    const auto players = static_cast<std::uint32_t>(count);
    const std::uint32_t turns = players < 2 ? 0 : players - 1 + players % 2;
    const bool is_full = partners == 0 || partners + 1 >= players;
    for (std::uint32_t turn = 0; turn < (is_full ? turns : partners); ++turn) {
        Round round;
        if (is_full) {
            round = circle_round(players, turn);
        } else if (turn < 2) {
            for (std::uint32_t player = turn; player + 1 < players; player += 2) {
                round.emplace_back(player, player + 1);
            }
        } else {
            round = circle_round(players, static_cast<std::uint32_t>(std::uint64_t{turn - 2} * turns / (partners - 2)));
            std::erase_if(round, [](Pair pair) { return pair.second == pair.first + 1; });
        }
        if (!round.empty()) {
            visit(round);
        }
    }
}

// Each pair goes into the first round after those in which its ends, or their NICs, are taken.
class Dealer {
  public:
    explicit Dealer(const Fabric& fabric) : fabric_(fabric) {
        std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> ports;
        for (std::uint32_t end = 0; end < fabric.size(); ++end) {
            port_of_.push_back(ports.try_emplace({fabric.node_of[end], fabric.plan.ends[end].nic}, end).first->second);
        }
    }

    [[nodiscard]] std::vector<Round> deal(const std::vector<Pair>& pairs, std::size_t room, std::size_t most) const {
        std::vector<Round> rounds;
        std::vector<std::size_t> free_from(port_of_.size());
        std::size_t first_open = 0;
        for (const auto& [a, b] : pairs) {
            const bool is_inside = fabric_.node_of[a] == fabric_.node_of[b];
            const std::array taken{a, b, is_inside ? a : port_of_[a], is_inside ? b : port_of_[b]};
            std::size_t index = first_open;
            for (const std::uint32_t end : taken) {
                index = std::max(index, free_from[end]);
            }
            while (index < rounds.size() && rounds[index].size() == room) {
                first_open += index == first_open ? 1 : 0;
                ++index;
            }
            if (index < most) {
                rounds.resize(std::max(rounds.size(), index + 1));
                rounds[index].emplace_back(a, b);
                for (const std::uint32_t end : taken) {
                    free_from[end] = index + 1;
                }
            }
        }
        return rounds;
    }

  private:
    const Fabric& fabric_;
    Ends port_of_;  // the first end of its node with the same NICs
};

void for_each_rail_round(const Fabric& fabric, const std::function<void(const Round&)>& visit) {
    for (const Ends& rail : fabric.rail_ends) {
        for_each_meeting(rail.size(), fabric.plan.partners, [&](Round round) {
            for (Pair& pair : round) {
                pair = {rail[pair.first], rail[pair.second]};
            }
            visit(round);
        });
    }
}

void for_each_inside_round(const Fabric& fabric, std::size_t widest, const std::function<void(const Round&)>& visit) {
    for_each_meeting(widest, fabric.plan.partners, [&](const Round& places) {
        Round round;
        for (const Ends& node : fabric.node_ends) {
            for (const auto& [a, b] : places) {
                if (b < node.size()) {
                    round.emplace_back(node[a], node[b]);
                }
            }
        }
        visit(round);
    });
}

// Where two nodes meet, the ends of one take those of the other in turn; in the quick mode, only the first few.
void for_each_crossing_round(const Fabric& fabric, std::size_t widest, const std::function<void(const Round&)>& visit) {
    const Dealer dealer(fabric);
    const std::uint64_t partners = fabric.plan.partners;
    const std::size_t turns = fabric.node_ends.size();
    const std::size_t shifts = partners == 0 ? widest : std::min(widest, std::max<std::size_t>(partners / turns, 2));
    for_each_meeting(fabric.node_ends.size(), partners, [&](const Round& nodes) {
        for (std::size_t shift = 0; shift < shifts; ++shift) {
            Round all;
            for (const auto& [one, other] : nodes) {
                const Ends& first = fabric.node_ends[one];
                const Ends& second = fabric.node_ends[other];
                for (std::size_t place = 0; place < first.size(); ++place) {
                    if ((place + shift) % widest < second.size()) {
                        all.emplace_back(first[place], second[(place + shift) % widest]);
                    }
                }
            }
            for (const Round& round : dealer.deal(all, all.size(), all.size())) {
                visit(round);
            }
        }
    });
}

}  // namespace

void steer_to_nics(Hardware& hardware, const std::vector<Placement>& placements,
                   const std::vector<std::string>& values) {
    std::map<std::string, const Node*> nodes;
    for (const Node& node : hardware.nodes) {
        nodes[node.host] = &node;
    }
    for (std::size_t rank = 0; rank < placements.size(); ++rank) {
        std::string& nics = hardware.ranks[rank].nics;
        nics = steered(nics, nodes.at(placements[rank].host)->nics, values[rank]);
    }
}

void choose_ends(Plan& plan, const std::vector<Placement>& placements, const Hardware& hardware, std::uint64_t rails) {
    plan.ends = all_ends(plan, placements, hardware);
    const std::set<std::uint32_t> telling = telling_rails(plan, plan.ends);
    std::map<std::uint32_t, std::size_t> nodes_with;
    for (const End& end : plan.ends) {
        ++nodes_with[end.rail];
    }
    std::erase_if(plan.ends, [&](const End& end) {
        return (rails > 0 ? end.rail >= rails : !telling.contains(end.rail)) ||
               (plan.between == Between::nodes && nodes_with[end.rail] < 2);
    });
    if (plan.ends.size() < 2) {
        throw Error(placements.size() < 2 ? "there is one rank, and so no pair; start it as in: srun fabmark pairs, or "
                                            "fabmark pairs -n 4"
                    : plan.between == Between::nodes
                        ? "all ranks are on one node; --between ranks or --between gpus tests inside it"
                        : (rails > 0 ? "--rails 1 leaves one rank of the only node, and so no pair"
                                     : "all ranks have the same GPU, so there is no pair of GPUs"));
    }
    const Fabric fabric(plan);
    std::uint64_t pairs = 0;
    if (plan.ends.size() > limits::paired_ranks) {
        throw Error("at most ", limits::paired_ranks, " ranks can take part; start fewer, or give --rails");
    }
    for_each_round(fabric, [&](const Round& round) {
        ++plan.rounds;
        pairs += round.size();
        if (pairs > limits::pairs) {
            throw Error("this would measure more than ", limits::pairs, " pairs; give --quick");
        }
    });
}

void for_each_round(const Fabric& fabric, const std::function<void(const Round&)>& visit) {
    if (fabric.plan.between == Between::nodes) {
        return for_each_rail_round(fabric, visit);
    }
    std::size_t widest = 0;
    for (const Ends& node : fabric.node_ends) {
        widest = std::max(widest, node.size());
    }
    for_each_inside_round(fabric, widest, visit);
    for_each_crossing_round(fabric, widest, visit);
}

std::vector<Round> deal(const Fabric& fabric, const std::vector<Pair>& pairs, std::size_t rounds,
                        std::size_t most_rounds) {
    return Dealer(fabric).deal(pairs, (pairs.size() + rounds - 1) / rounds, most_rounds);
}

}  // namespace fabmark::command::pairs
