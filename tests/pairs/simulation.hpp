#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "c/fabmark/pairs/diagnosis.hpp"
#include "c/fabmark/pairs/schedule.hpp"
#include "util/text.hpp"

namespace fabmark::testing {

// A made-up fabric, whose good links give 48 GB/s and 2 us.
struct Simulation {
    using Factor = std::function<double(std::uint32_t from, std::uint32_t to)>;

    std::uint32_t nodes = 8;
    std::uint32_t ranks = 1;  // on each node, each with a NIC of its own
    command::pairs::Plan plan{};
    Factor rate = nullptr;  // the share of a good link's; 0 is dead, and less gives wrong data
    Factor delay = nullptr;
    std::function<double(std::uint32_t node)> gbps = nullptr;
    int lost_nic_of = -1;     // on this node, all ranks are nearest to the first
    bool is_unbound = false;  // all NICs of a node are equally near its ranks
    std::function<std::string(std::uint32_t rank_in_node)> ucx_devices = nullptr;
    std::uint64_t rails = 0;
    double noise = 0.03;
    std::uint64_t blips = 0;  // one figure in this many is halved
    std::uint64_t seed = 1;

    command::pairs::Log log{};
    std::size_t company = 0;  // the pairs of the present round

    command::pairs::Diagnosis run() {
        using namespace command::pairs;
        std::vector<Placement> placements;
        Hardware hardware;
        std::vector<std::string> devices;
        std::vector<std::string> nics;
        for (std::uint32_t rank = 0; rank < ranks; ++rank) {
            nics.push_back(concat("mlx5_", rank));
        }
        for (std::uint32_t node = 0; node < nodes; ++node) {
            hardware.nodes.push_back({concat('n', node)});
            for (std::uint32_t rank = 0; rank < ranks; ++rank) {
                placements.push_back({concat('n', node), "", "", "", concat("gpu", rank)});
                hardware.ranks.push_back(
                    {.nics = is_unbound ? join(nics, ",") : nics[static_cast<int>(node) == lost_nic_of ? 0 : rank]});
                hardware.nodes.back().nics.push_back({nics[rank], "RoCE", true, gbps ? gbps(node) : 0});
                devices.push_back(ucx_devices ? ucx_devices(rank) : "");
            }
        }
        log = {plan};
        steer_to_nics(hardware, placements, devices);
        choose_ends(log.plan, placements, hardware, rails);
        const Fabric fabric(log.plan);
        const command::References references;
        const auto measure_round = [&](const Round& round, bool /*is_retest*/) {
            company = round.size();
            std::vector<Test> tests(round.size());
            for (std::size_t i = 0; i < round.size(); ++i) {
                tests[i] = measure(round[i]);
            }
            return tests;
        };
        return diagnose(investigate(fabric, log, references, measure_round), log, references);
    }

  private:
    // Knuth's generator, since the standard ones take seconds here without optimization.
    double scatter() {
        seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
        const auto bell = static_cast<double>((seed >> 54) + (seed >> 44 & 1023) + (seed >> 34 & 1023)) / 512 - 3;
        return (1 + noise * bell) * (blips > 0 && (seed >> 12) % blips == 0 ? 0.5 : 1);
    }

    command::pairs::Test measure(command::pairs::Pair pair) {
        using command::pairs::Fault;
        const double forward = rate ? rate(pair.first, pair.second) : 1;
        const double backward = rate ? rate(pair.second, pair.first) : 1;
        if (forward <= 0 || backward <= 0) {
            return {.pair = pair, .fault = forward < 0 || backward < 0 ? Fault::wrong_data : Fault::dead};
        }
        return {pair, static_cast<float>(2 * (delay ? delay(pair.first, pair.second) : 1) / scatter()),
                static_cast<float>(48e3 * forward * scatter()), static_cast<float>(48e3 * backward * scatter())};
    }
};

// 4,096 nodes with 3% of noise and one figure in 100,000 halved, and five faults among them.
inline Simulation large_fabric() {
    return {.nodes = 4096,
            .rate =
                [](std::uint32_t from, std::uint32_t to) {
                    const bool is_slow_link = (from == 100 && to == 3000) || (from == 2047 && to == 2048);
                    return from == 17 || to == 17 || from == 4001 || is_slow_link ? 0.6 : 1;
                },
            .delay = [](std::uint32_t a, std::uint32_t b) { return a == 999 || b == 999 ? 8 : 1; },
            .blips = 100'000};
}

}  // namespace fabmark::testing
