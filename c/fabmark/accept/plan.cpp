#include "c/fabmark/accept/plan.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "c/fabmark/common/rails.hpp"

namespace fabmark::command::accept {
namespace {

// NCCL's ranks need equal shares, so some of the ranks may get none.
void deal(const std::vector<int>& ranks, const std::vector<burn::Gpu>& gpus, std::set<std::string>& taken,
          std::vector<Seat>& seats) {
    std::vector<Seat> free;
    for (std::size_t device = 0; device < gpus.size(); ++device) {
        if (taken.insert(gpus[device].uuid).second) {
            free.push_back({gpus[device], 0, static_cast<int>(device)});
        }
    }
    std::size_t takers = std::min(ranks.size(), free.size());
    while (takers > 1 && free.size() % takers != 0) {
        --takers;
    }
    for (std::size_t i = 0; i < free.size(); ++i) {
        seats.emplace_back(free[i]).rank = ranks[i * takers / free.size()];
    }
}

Test test_of(const char* stage, const std::string& name, const std::vector<Seat>& all, std::vector<std::size_t> seats) {
    std::set<std::string> hosts;
    std::set<std::string> models;
    std::map<int, std::set<int>> devices;
    for (const std::size_t seat : seats) {
        hosts.insert(all[seat].gpu.host);
        models.insert(all[seat].gpu.name);
        devices[all[seat].rank].insert(all[seat].device);
    }
    Test test{
        {.stage = stage, .name = name, .ranks = seats.size(), .nodes = hosts.size(), .gpu_name = join(models, ", ")},
        std::move(seats)};
    for (const auto& [rank, own] : devices) {
        test.first_device[rank] = *own.begin();
        if (own.size() != devices.begin()->second.size() || *own.rbegin() - *own.begin() >= std::ssize(own)) {
            test.record.state = AllReduce::skipped;
            test.record.message = "the ranks have unlike shares of the GPUs; start one rank for each GPU";
        }
    }
    return test;
}

Round skipped_stage(const char* stage, const char* reason) {
    return {{{.stage = stage, .state = AllReduce::skipped, .message = reason}}};
}

bool share_a_rank(const Test& test, const Round& round) {
    return std::any_of(round.begin(), round.end(), [&](const Test& other) {
        return std::any_of(test.first_device.begin(), test.first_device.end(),
                           [&](const auto& entry) { return other.first_device.contains(entry.first); });
    });
}

std::vector<Round> rail_rounds(const std::vector<Seat>& seats, std::uint64_t nics) {
    std::map<std::uint64_t, std::vector<std::size_t>> rails;
    for (std::size_t seat = 0; seat < seats.size(); ++seat) {
        rails[seats[seat].gpu.index].push_back(seat);
    }
    // Neighbors on the PCI bus share a NIC, if any do.
    const std::uint64_t sharers = (rails.size() + nics - 1) / nics;
    std::vector<Round> rounds;
    for (std::uint64_t turn = 0; turn < sharers; ++turn) {
        const auto first = std::ssize(rounds);
        for (std::uint64_t rail = turn; rail < rails.size(); rail += sharers) {
            Test test = test_of(AllReduce::one_rail, concat("rail ", rail), seats, rails[rail]);
            if (test.record.nodes < 2) {
                test.record.state = AllReduce::skipped;
                test.record.message = "only one node has this GPU";
            }
            const auto room = std::find_if(rounds.begin() + first, rounds.end(),
                                           [&](const Round& round) { return !share_a_rank(test, round); });
            (room == rounds.end() ? rounds.emplace_back() : *room).push_back(std::move(test));
        }
    }
    return rounds;
}

}  // namespace

std::vector<Seat> assign_gpus(const std::vector<std::string>& hosts,
                              const std::vector<std::vector<burn::Gpu>>& visible) {
    std::map<std::string, std::map<std::string, std::vector<int>>> ranks;  // by host, then by what they see
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
        std::string view;
        for (const burn::Gpu& gpu : visible[rank]) {
            view += gpu.uuid + ' ';
        }
        ranks[hosts[rank]][view].push_back(static_cast<int>(rank));
    }
    std::vector<Seat> all;
    for (const std::string& host : hosts) {
        std::set<std::string> taken;
        std::vector<Seat> seats;
        for (const auto& [view, alike] : std::exchange(ranks[host], {})) {
            deal(alike, visible[static_cast<std::size_t>(alike[0])], taken, seats);
        }
        sort_into_rails(seats, [](const Seat& seat) { return seat.gpu.pci_address; });
        for (std::size_t i = 0; i < seats.size(); ++i) {
            seats[i].gpu.host = host;
            seats[i].gpu.index = i;
            all.push_back(seats[i]);
        }
    }
    return all;
}

std::vector<Round> plan_all_reduces(const std::vector<Seat>& seats, std::uint64_t nics) {
    std::map<std::string, std::vector<std::size_t>> nodes;
    std::vector<std::size_t> everyone;
    for (std::size_t seat = 0; seat < seats.size(); ++seat) {
        nodes[seats[seat].gpu.host].push_back(seat);
        everyone.push_back(seat);
    }
    Round inside;
    for (const auto& [host, own] : nodes) {
        if (own.size() > 1) {
            inside.push_back(test_of(AllReduce::inside_node, host, seats, own));
        }
    }
    if (nodes.size() < 2) {
        const char* reason = seats.empty() ? "the job has no GPU" : "it needs GPUs on two nodes or more";
        return {inside.empty()
                    ? skipped_stage(AllReduce::inside_node, seats.empty() ? reason : "it needs two GPUs or more")
                    : inside,
                skipped_stage(AllReduce::one_rail, reason), skipped_stage(AllReduce::all_gpus, reason)};
    }
    std::vector<Round> rounds = rail_rounds(seats, nics);
    // With one GPU a node, the one rail is all that there is to test.
    if (!inside.empty()) {
        rounds.insert(rounds.begin(), std::move(inside));
        rounds.push_back({test_of(AllReduce::all_gpus, "all GPUs", seats, std::move(everyone))});
    }
    return rounds;
}

}  // namespace fabmark::command::accept
