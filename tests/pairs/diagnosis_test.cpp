// The schedule and the diagnosis of `fabmark pairs`, on made-up fabrics.

#include <gmock/gmock.h>

#include "c/fabmark/accept/plan.hpp"
#include "tests/pairs/simulation.hpp"
#include "tests/support/errors.hpp"

namespace fabmark::testing {
namespace {

using namespace command::pairs;
using ::testing::HasSubstr;
using Id = std::uint32_t;

// "fail: node n3, link n1 and n2; exclude n3".
std::string summary_of(Simulation simulation) {
    const Diagnosis diagnosis = simulation.run();
    std::vector<std::string> findings;
    for (const Finding& finding : diagnosis.findings) {
        findings.push_back(finding.kind + ' ' + finding.subject);
    }
    return concat(word_of(diagnosis.verdict), findings.empty() ? "" : ": ", join(findings, ", "),
                  diagnosis.excluded.empty() ? "" : "; exclude ", join(diagnosis.excluded, " "));
}

Simulation::Factor ends(const std::set<Id>& some, double factor = 0.5) {
    return [=](Id a, Id b) { return some.contains(a) || some.contains(b) ? factor : 1; };
}

Simulation::Factor link(Id from, Id to, double factor = 0.5) {
    return [=](Id a, Id b) { return a == from && b == to ? factor : 1; };
}

void expect_summaries(const std::vector<std::pair<Simulation, std::string>>& cases) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
        Simulation simulation = cases[i].first;
        for (; simulation.seed <= 5; ++simulation.seed) {
            EXPECT_EQ(summary_of(simulation), cases[i].second) << "case " << i << ", seed " << simulation.seed;
        }
    }
}

TEST(PairsSchedule, EveryPairMeetsOnceAndNoRoundSharesAnEndOrANic) {
    for (Id shape = 0; shape < 13 * 4 * 2 * 2; ++shape) {
        const Id nodes = 1 + shape % 13;
        const Id ranks = 1 + shape / 13 % 4;
        Plan plan{.between = shape / 52 % 2 == 0 ? Between::nodes : Between::ranks, .partners = shape / 104 * 4UL};
        for (Id end = 0; end < nodes * ranks; ++end) {
            plan.ends.push_back({concat('n', end / ranks), end, end % ranks, concat(end % ranks / 2)});
        }
        std::set<Pair> met;
        std::vector<std::size_t> partners(plan.ends.size());
        std::size_t rounds = 0;
        for_each_round(Fabric(plan), [&](const Round& round) {
            std::set<std::string> taken;
            for (const auto& [a, b] : round) {
                ASSERT_TRUE(a < b && met.emplace(a, b).second) << shape;
                for (const Id end : {a, b}) {
                    ++partners[end];
                    ASSERT_TRUE(taken.insert(concat(end)).second) << shape;
                    ASSERT_TRUE(a / ranks == b / ranks ||
                                taken.insert(plan.ends[end].host + ' ' + plan.ends[end].nic).second);
                }
            }
            ++rounds;
        });
        const std::size_t all = (plan.between == Between::nodes ? nodes : nodes * ranks) - 1;
        const std::size_t fewest = *std::min_element(partners.begin(), partners.end());
        EXPECT_GE(fewest, plan.partners == 0 ? all : std::min(all, 1UL)) << shape;
        if (plan.between == Between::nodes) {
            EXPECT_LE(rounds, ranks * (plan.partners == 0 || nodes == 5 ? nodes : plan.partners)) << shape;
        }
    }
}

TEST(PairsSchedule, ARailIsARankWithANicOfItsOwn) {
    const auto ranks_of = [](const std::vector<std::string>& nics, std::uint64_t rails = 0) {
        std::vector<Placement> placements;
        Hardware hardware;
        for (const std::string& nic : nics) {
            placements.push_back({placements.size() % 2 == 0 ? "n10" : "n9"});
            hardware.ranks.push_back({.nics = nic});
        }
        Plan plan;
        choose_ends(plan, placements, hardware, rails);
        std::string ranks;
        for (const End& end : plan.ends) {
            ranks += concat(end.rank);
        }
        return ranks;
    };
    EXPECT_EQ(ranks_of({"a", "a", "a", "a", "b", "b"}), "1504");
    EXPECT_EQ(ranks_of({"a,b", "a,b", "a,b", "a,b", "a,b", "a,b"}), "1302");
    EXPECT_EQ(ranks_of({"a", "a", "b", "a"}), "1302") << "n9 has lost a NIC";
    EXPECT_EQ(ranks_of({"", "", "", "", ""}, 3), "1302");
    EXPECT_THAT(error_of([&] { ranks_of({"a"}); }), HasSubstr("one rank"));
    EXPECT_THAT(error_of([] { Simulation{.nodes = 1, .ranks = 2}.run(); }), HasSubstr("--between ranks"));
    EXPECT_THAT(error_of([] { Simulation{.nodes = 4500}.run(); }), HasSubstr("give --quick"));
}

TEST(PairsSchedule, ARailIsTheSameGpuAsInAccept) {
    const std::vector<std::string> hosts{"a", "a", "a", "b", "b", "b"};
    const std::vector<std::string> addresses{"1B", "9A", "43", "9A", "43", "1B"};
    std::vector<Placement> placements;
    std::vector<std::vector<command::burn::Gpu>> visible;
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
        placements.push_back({.host = hosts[rank], .gpu_pci_address = addresses[rank]});
        visible.push_back({{.uuid = concat(rank), .pci_address = addresses[rank]}});
    }
    const auto rails_of_pairs = [&] {
        Plan plan{.is_on_device = true};
        choose_ends(plan, placements, {{}, std::vector<Surroundings>(placements.size())}, 0);
        std::string rails;
        for (const End& end : plan.ends) {
            rails += concat(end.rank, ':', end.rail, ' ');
        }
        return rails;
    };
    std::string rails_of_accept;
    for (const auto& seat : command::accept::assign_gpus(hosts, visible)) {
        rails_of_accept += concat(seat.rank, ':', seat.gpu.index, ' ');
    }
    EXPECT_EQ(rails_of_accept, "0:0 2:1 1:2 5:0 4:1 3:2 ");
    EXPECT_EQ(rails_of_pairs(), rails_of_accept);
    placements.insert(placements.end(), {placements[0], placements[5]});
    EXPECT_EQ(rails_of_pairs(), rails_of_accept) << "a GPU's second rank moves no rail";
}

TEST(PairsSchedule, UcxNetDevicesNarrowsTheNearestNics) {
    for (const auto& [devices, expected] : std::vector<std::pair<std::string, std::string>>{{"", "a,b"},
                                                                                            {"all", "a,b"},
                                                                                            {"b:1", "b"},
                                                                                            {"c:1,a:1", "a"},
                                                                                            {"c:1", "c"},
                                                                                            {"^c:1,a:1", "a,b"},
                                                                                            {"slow:1", "a,b"},
                                                                                            {"down:1", "a,b"},
                                                                                            {"eth0", "a,b"},
                                                                                            {"bb:1", "a,b"}}) {
        Hardware hardware{{{.host = "n",
                            .nics = {{"a", "RoCE", true, 400},
                                     {"b", "RoCE", true, 400},
                                     {"c", "RoCE", true, 400},
                                     {"slow", "RoCE", true, 100},
                                     {"down", "RoCE", false, 400},
                                     {"eth0", "Ethernet", true, 400}}}},
                          {{.nics = "a,b"}}};
        steer_to_nics(hardware, {{"n"}}, {devices});
        EXPECT_EQ(hardware.ranks[0].nics, expected) << devices;
    }
}

TEST(PairsDiagnosis, TheVerdictClaimsOnlyTheNicsThatWereTested) {
    const auto own_nic = [](Id rank) { return concat("mlx5_", rank, ":1"); };
    const auto first_nic = [](Id) { return "mlx5_0:1"; };
    for (auto [simulation, status, words] : std::vector<std::tuple<Simulation, int, std::string>>{
             {{.ranks = 2}, 0, "covers 16 NICs on 8 nodes"},
             {{.nodes = 16, .plan = {.partners = 6}}, 0, "No link that was sampled"},
             {{.ranks = 2, .is_unbound = true}, 2, "not told apart, so a bad NIC may be hidden. Give --nccl"},
             {{.ranks = 2, .plan = {.is_on_device = true}, .is_unbound = true}, 2, "not told apart"},
             {{.ranks = 2, .rate = ends({2, 3}), .is_unbound = true}, 1, "Bad node: n1."},
             {{.ranks = 2, .plan = {.uses_nccl = true, .is_on_device = true}, .is_unbound = true}, 0, "covers 16 NICs"},
             {{.ranks = 2, .is_unbound = true, .ucx_devices = own_nic}, 0, "covers 16 NICs"},
             {{.ranks = 2, .is_unbound = true, .ucx_devices = first_nic}, 0, "covers 8 NICs"},
             {{.ranks = 2, .is_unbound = true, .rails = 1}, 0, "whichever NICs the library took, and not for each"},
             {{.ranks = 4,
             .plan = {.uses_nccl = true, .is_on_device = true, .link_gbps = 100},
             .is_unbound = true,
             .rails = 1},
              0,
              "whichever NICs"}}) {
        const Diagnosis diagnosis = simulation.run();
        EXPECT_EQ(status_of(diagnosis.verdict), status) << diagnosis.reason;
        EXPECT_THAT(diagnosis.reason, HasSubstr(words));
    }
}

TEST(PairsDiagnosis, NamesTheNodeOrTheLinkAndNeverThePartner) {
    const auto sends = [](Id a, Id) { return a == 3 ? 0.5 : 1; };
    expect_summaries({
        {{}, "healthy"},
        {{.nodes = 7, .rate = ends({3})}, "fail: node n3; exclude n3"},
        {{.rate = ends({0}, 0.72)}, "fail: node n0; exclude n0"},
        {{.rate = sends}, "fail: node n3; exclude n3"},
        {{.rate = [](Id, Id b) { return b == 7 ? 0.1 : 1; }}, "fail: node n7; exclude n7"},
        {{.rate = ends({2, 5})}, "fail: node n2, node n5; exclude n2 n5"},
        {{.rate = link(5, 2)}, "fail: link n2 and n5"},
        {{.rate = [](Id a, Id b) { return a == 1 && b > 5 ? 0.5 : 1; }}, "fail: link n1 and n6, link n1 and n7"},
        {{.rate = [](Id a, Id b) { return a == 3 || (a == 4 && b == 6) ? 0.5 : 1; }},
         "fail: node n3, link n4 and n6; exclude n3"},
        {{.delay = ends({4}, 8)}, "fail: node n4; exclude n4"},
        {{.delay = ends({4}, 3)}, "review: suspect n4"},
        {{.delay = link(1, 6, 8)}, "fail: link n1 and n6"},
        {{.delay = link(1, 6, 4)}, "review: suspect n1 and n6"},
        {{.ranks = 2, .lost_nic_of = 5}, "review: suspect n5"},
        {{.nodes = 3, .rate = ends({0})}, "fail: node n0; exclude n0"},
        {{.nodes = 3, .rate = link(0, 2)}, "fail: link n0 and n2"},
        {{.nodes = 100, .plan = {.partners = 6}, .rate = ends({0, 50, 51})},
         "fail: node n0, node n50, node n51; exclude n0 n50 n51"},
    });
}

TEST(PairsDiagnosis, TwoNodesAndManySlowOnesNeedTheLineRate) {
    const Plan known{.link_gbps = 400};
    const auto all = [](Id, Id) { return 0.5; };
    expect_summaries({
        {{.nodes = 2}, "no reference"},
        {{.nodes = 2, .plan = known}, "healthy"},
        {{.nodes = 1, .ranks = 2, .plan = {.between = Between::ranks}, .rate = link(1, 0)}, "no reference"},
        {{.nodes = 2, .rate = link(1, 0)}, "fail: link n0 and n1"},
        {{.nodes = 2, .plan = known, .rate = all}, "fail: fabric the links between nodes at 400 Gb/s"},
        {{.plan = known, .rate = all}, "fail: fabric the links between nodes at 400 Gb/s"},
        {{.rate = all, .gbps = [](Id) { return 400; }}, "fail: fabric the links between nodes at 400 Gb/s"},
        {{.rate = ends({1, 3, 5, 7})}, "review: fabric 4 of 8"},
        {{.plan = known, .rate = ends({1, 3, 5, 7})}, "fail: node n1, node n3, node n5, node n7; exclude n1 n3 n5 n7"},
        {{.nodes = 3, .plan = known, .rate = [](Id a, Id) { return a > 0 ? 0.5 : 1; }},
         "fail: node n1, node n2; exclude n1 n2"},
        {{.plan = known, .rate = [](Id a, Id b) { return a + b == 1 ? 2 : 1; }}, "healthy"},
        {{.plan = known, .rate = [](Id, Id) { return 2; }}, "healthy"},
        {{.plan = known, .rate = [](Id, Id) { return 8; }}, "inconclusive"},
    });
    Simulation half{.nodes = 200, .plan = {.partners = 6, .link_gbps = 400}};
    half.rate = [](Id a, Id b) { return a * a % 7 > 1 || b * b % 7 > 1 ? 0.5 : 1; };
    const auto excluded = half.run().excluded;
    EXPECT_EQ(excluded.size(), 114U);
    for (const std::string& host : excluded) {
        EXPECT_EQ(half.rate(std::stoi(host.substr(1)), 0), 0.5) << host;
    }
}

TEST(PairsDiagnosis, ComparesLikeWithLike) {
    const auto far = [](double factor, Id leaf) {
        return [=](Id a, Id b) { return a / leaf == b / leaf ? 1 : factor; };
    };
    const auto mixed = [](Id a, Id b) { return a < 5 && b < 5 ? 1 : 0.25; };
    const auto rates = [](Id node) { return node < 5 ? 400 : 100; };
    expect_summaries({
        {{.delay = far(3, 6)}, "healthy"},
        {{.nodes = 64, .plan = {.partners = 6}, .delay = far(3, 8)}, "healthy"},
        {{.rate = far(0.5, 6)}, "review: fabric the links between 2 groups"},
        {{.plan = {.link_gbps = 400}, .rate = far(0.5, 4)}, "fail: fabric the links between 2 groups"},
        {{.nodes = 64, .plan = {.partners = 6}, .rate = far(0.5, 9)}, "review: fabric the links between 8 groups"},
        {{.rate = [&](Id a, Id b) { return a == 1 ? 0.2 : far(0.5, 4)(a, b); }},
         "fail: node n1, fabric the links between 2 groups; exclude n1"},
        {{.rate = mixed, .gbps = rates}, "healthy"},
        {{.rate = [&](Id a, Id b) { return a == 6 ? 0.12 : mixed(a, b); }, .gbps = rates}, "fail: node n6; exclude n6"},
        {{.rate = ends({4}), .gbps = [](Id node) { return node == 4 ? 200 : 400; }}, "fail: node n4; exclude n4"},
    });
}

TEST(PairsDiagnosis, TellsANicFromItsNodeAndItsRail) {
    const Plan gpus{.between = Between::gpus, .is_on_device = true};
    const auto inside = [](Id a, Id b) { return a / 4 == b / 4 ? 8.0 : 1; };
    expect_summaries({
        {{.nodes = 4, .ranks = 4, .rate = ends({6})}, "fail: NIC n1 rail 2 (mlx5_2); exclude n1"},
        {{.nodes = 4, .ranks = 4, .rate = ends({4, 5, 6, 7})}, "fail: node n1; exclude n1"},
        {{.nodes = 4, .ranks = 4, .rate = ends({1, 5, 9, 13})}, "fail: rail rail 1"},
        {{.nodes = 2, .ranks = 8, .rate = ends({3})}, "fail: link n0 rail 3 (mlx5_3) and n1 rail 3 (mlx5_3)"},
        {{.nodes = 2, .ranks = 4, .plan = gpus, .rate = inside}, "healthy"},
        {{.nodes = 2,
          .ranks = 4,
          .plan = gpus,
          .rate = [&](Id a, Id b) { return a / 4 == b / 4 ? 8 : ends({3})(a, b); }},
         "fail: GPU n0 rank 3 (GPU gpu3); exclude n0"},
        {{.nodes = 3, .ranks = 4, .plan = gpus, .rate = [&](Id a, Id b) { return a > 7 && b > 7 ? 2 : inside(a, b); }},
         "fail: node n2; exclude n2"},
        {{.nodes = 1, .ranks = 8, .plan = gpus, .rate = link(0, 3)},
         "fail: link n0 rank 0 (GPU gpu0) and n0 rank 3 (GPU gpu3); exclude n0"},
    });
}

TEST(PairsDiagnosis, DeadLinksAndWrongData) {
    expect_summaries({
        {{.rate = link(2, 5, 0)}, "fail: link n2 and n5"},
        {{.rate = ends({6}, 0)}, "fail: node n6; exclude n6"},
        {{.rate = link(2, 5, -1)}, "fail: link n2 and n5"},
        {{.rate = ends({1, 6}, -1)}, "fail: node n1, node n6; exclude n1 n6"},
        {{.nodes = 3, .rate = ends({1}, -1)}, "fail: node n1; exclude n1"},
        {{.nodes = 3, .rate = [](Id, Id) { return -1; }}, "fail: link n0 and n1, link n0 and n2, link n1 and n2"},
    });
}

TEST(PairsDiagnosis, WhatChangesDuringTheRun) {
    Simulation simulation;
    const auto summary_with = [&](const Simulation::Factor& rate) {
        simulation.rate = rate;
        const Diagnosis diagnosis = simulation.run();
        return concat(word_of(diagnosis.verdict), ' ', diagnosis.reason, diagnosis.excluded.size());
    };
    const auto is_early = [&](std::uint64_t rounds) { return simulation.log.survey_rounds < rounds; };
    for (const double factor : {0.5, 0.0}) {
        EXPECT_EQ(summary_with([&](Id a, Id b) { return is_early(7) ? link(2, 5, factor)(a, b) : 1; }),
                  "review Flaky: n2 and n5.0");
    }
    EXPECT_EQ(summary_with([&](Id a, Id b) { return is_early(7) ? ends({4})(a, b) : 1; }), "review Flaky: n4.0");
    EXPECT_EQ(summary_with([&](Id a, Id b) { return is_early(4) ? 1 : ends({4})(a, b); }), "fail Bad node: n4.1");
    simulation = {.nodes = 1, .ranks = 8, .plan = {.between = Between::ranks}};
    EXPECT_THAT(summary_with([&](Id a, Id b) { return is_early(7) ? link(2, 5)(a, b) : 1; }),
                ::testing::StartsWith("healthy"));
    simulation = {.plan = {.link_gbps = 400}};
    EXPECT_EQ(summary_with([&](Id a, Id b) { return simulation.company > 1 && a / 4 != b / 4 ? 0.5 : 1; }),
              "review Slow: the links between 2 groups.0");
    EXPECT_THAT(simulation.run().causes, ::testing::ElementsAre(HasSubstr("oversubscribed")));
}

TEST(PairsDiagnosis, FindsPlantedFaultsAmong4096Nodes) {
    Simulation simulation = large_fabric();
    const Diagnosis diagnosis = simulation.run();
    EXPECT_THAT(
        diagnosis.reason,
        ::testing::StartsWith("Bad nodes: n17; n999; n4001. Bad links: n100 and n3000; n2047 and n2048. Flaky:"));
    EXPECT_EQ(diagnosis.excluded.size(), 3U);
    EXPECT_EQ(simulation.log.survey_rounds, 4095U);
    EXPECT_LT(simulation.log.retest_rounds, 200U);

    simulation.plan.partners = 6;
    EXPECT_EQ(simulation.run().excluded, diagnosis.excluded);
    EXPECT_LT(simulation.log.survey_rounds + simulation.log.retest_rounds, 32U);
}

}  // namespace
}  // namespace fabmark::testing
