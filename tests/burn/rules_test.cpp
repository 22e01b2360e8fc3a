// The verdicts of burn and accept on built-up cases, and the plan of the all-reduces.

#include <random>
#include <set>

#include "c/fabmark/accept/plan.hpp"
#include "tests/command/samples.hpp"

namespace fabmark::testing {
namespace {

using namespace command;
using namespace command::accept;
using burn::Event;
using burn::Sample;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* direct = "RDMA with GPUDirect (IB)";

std::vector<burn::Gpu> b200s(int count, int first = 0) {
    std::vector<burn::Gpu> gpus;
    for (int i = first; i < first + count; ++i) {
        gpus.push_back(
            {"", 0, "NVIDIA B200", concat("GPU-", i), concat("0000:", 10 + i), 0, 8, 90, 1000, 1000, 1965, 0});
    }
    return gpus;
}

// Two healthy nodes of eight B200s and eight 400G NICs, after an hour.
class Cluster : public ::testing::Test {
  protected:
    Cluster() {
        std::vector<std::string> hosts(8, "a");
        hosts.resize(16, "b");
        const std::vector<Seat> seats = assign_gpus(hosts, {16, b200s(8)});
        std::mt19937 random(1);
        std::normal_distribution<double> noise(1, 0.004);
        for (const Seat& seat : seats) {
            burn::Burned& burned =
                evidence.gpus.emplace_back(burn::Burned{seat.gpu, {}, {Event::ready}, {Event::finished}});
            const double own = 1500 + 6 * static_cast<double>(seat.gpu.index);
            for (std::uint64_t s = 30; s <= 3600; s += 30) {
                burned.samples.push_back(
                    {static_cast<double>(s), own * noise(random), 71, 985, 1450, 4, 0, 0, 170 * s, 0});
            }
        }
        evidence.nodes = {{"a", "", 8}, {"b", "", 8}};
        for (const Round& round : plan_all_reduces(seats, 8)) {
            for (const accept::Test& test : round) {
                evidence.all_reduces.push_back(test.record);
            }
        }
        measure("node", 835, "NVLink or P2P");
        measure("rail", 47.5, direct);
        measure("all", 690, concat("NVLink or P2P + ", direct));
    }

    // Of a stage, or of one test by its name.
    void measure(const std::string& which, double plateau, const std::string& path) {
        for (AllReduce& test : evidence.all_reduces) {
            if (test.stage == which || test.name == which) {
                test.state = AllReduce::finished;
                test.path = path;
                test.bytes = {1 << 20, 64 << 20, 1 << 30, 4UL << 30, 8UL << 30};
                test.busbw_gb_per_s = {0.05 * plateau, 0.5 * plateau, 0.87 * plateau, plateau, plateau};
            }
        }
    }

    void change(std::size_t gpu, const std::function<void(Sample&)>& how) {
        std::for_each(evidence.gpus[gpu].samples.begin(), evidence.gpus[gpu].samples.end(), how);
    }

    // Each line that does not pass, as in "FAIL Droop: a GPU 3".
    [[nodiscard]] Words troubles() const {
        Words lines;
        for (const Check& check : judge(evidence, launch, hints)) {
            if (check.finding.grade != Grade::pass) {
                const Words& who = check.members;
                lines.push_back(
                    concat(burn::word_of(check.finding.grade), ' ', check.subject, ": ",
                           who.size() > 2 ? concat(who.size()) : join(std::set(who.begin(), who.end()), ", ")));
            }
        }
        return lines;
    }

    // The worst line of a subject.
    [[nodiscard]] std::string line(const std::string& subject) const {
        for (const auto& [name, one, members] : judge(evidence, launch, hints)) {
            if (name == subject) {
                return join(Words{one.measured, one.expected, one.source, one.cause}, " | ");
            }
        }
        return "";
    }

    Evidence evidence;
    StoredRun launch{.ending = Ending::ok, .setup = {{"GPU PCIe lanes", "16"}}, .link_gbps = 400, .links = 8};
    Hints hints;
};

TEST_F(Cluster, PassesWhenHealthyThoughAtItsPowerCap) {
    EXPECT_THAT(troubles(), IsEmpty());
    EXPECT_THAT(line("Throughput"), ::testing::MatchesRegex("16 GPUs: 1(499|500) to 154. TFLOPS . 1400 TF.*"));
    EXPECT_THAT(line("Throttling"), HasSubstr("16 GPUs: power cap |"));
    EXPECT_THAT(line("Inside a node"),
                HasSubstr("835.0 GB/s | 754.2 GB/s or more, which is 90% of 838.0 GB/s | stas00"));
    EXPECT_THAT(line("Each rail"), HasSubstr("8 rails: 47.5 GB/s | 40.0 GB/s or more"));
    EXPECT_THAT(line("All together"), HasSubstr("80% of 400.0 GB/s | the line rate of 8 NICs at 400 Gb/s"));
    measure("all", 380, direct);
    measure("rail", 47.5, "RDMA with GPUDirect (AWS Libfabric)");
    EXPECT_THAT(troubles(), IsEmpty());
}

TEST_F(Cluster, AllGpusTogetherAtTwiceOneLinkFail) {
    measure("all", 89.9, direct);
    EXPECT_THAT(troubles(), ElementsAre("FAIL All together: all GPUs"));
    EXPECT_THAT(line("All together"), HasSubstr("about that of 2 of the 8 NICs"));
}

TEST_F(Cluster, AnAllReduceThatEndsTheJobIsNotMerelyUntested) {
    evidence.all_reduces[2].state = AllReduce::started;
    EXPECT_THAT(troubles(), ElementsAre("review Each rail: rail 0"));
}

TEST_F(Cluster, ALostGpuFailsThoughNvmlStillCountsIt) {
    evidence.gpus.pop_back();
    EXPECT_THAT(troubles(), ElementsAre("FAIL GPUs: b"));
}

TEST_F(Cluster, SeveralPortsOfAGpuAddUp) {
    evidence.nodes = {{"a", "", 32}, {"b", "", 32}};
    launch.link_gbps = 100;
    launch.links = 32;
    EXPECT_THAT(troubles(), IsEmpty());
    hints.nics = 8;
    hints.link_gbps = 400;
    EXPECT_THAT(troubles(), IsEmpty());
    hints = {};
    measure("rail", 11, direct);
    measure("all", 90, direct);
    EXPECT_THAT(troubles(), ElementsAre("FAIL Each rail: 8", "FAIL All together: all GPUs"));
}

TEST_F(Cluster, WarmUpIsNoDroopButHeatIs) {
    evidence.gpus[0].samples[0].tflops = 2200;
    evidence.gpus[0].samples[1].tflops = 2200;
    evidence.gpus[1].samples[0].tflops = 100;
    EXPECT_THAT(troubles(), IsEmpty());
    change(7, [](Sample& s) { s.tflops *= 1 - 0.05 * s.elapsed_s / 3600; });
    EXPECT_THAT(troubles(), ElementsAre("review Droop: a GPU 7"));
    EXPECT_THAT(line("Droop"), ::testing::MatchesRegex("a GPU 7: 4\\..% . under 3%.*heats up.*"));
    change(7, [](Sample& s) {
        if (s.elapsed_s > 3200) {
            s = {s.elapsed_s, 0.9 * s.tflops, 90, 985, 1300, 0x24, 0, 0};
        }
    });
    EXPECT_THAT(troubles(),
                ElementsAre("FAIL Droop: a GPU 7", "FAIL Throttling: a GPU 7", "FAIL Temperature: a GPU 7"));
}

TEST_F(Cluster, OnlyTheHarmfulThrottleReasonsFail) {
    for (unsigned bit = 1; bit <= 0x100; bit *= 2) {
        evidence.gpus[9].samples[0].throttle_reasons = bit;
        const bool is_harmful = bit == 0x8 || bit == 0x20 || bit == 0x40 || bit == 0x80;
        EXPECT_EQ(troubles(), is_harmful ? Words{"FAIL Throttling: b GPU 1"} : Words{}) << bit;
    }
}

TEST_F(Cluster, OneSlowGpuIsNamedThoughNoFlagIsSet) {
    change(11, [](Sample& s) { s = {s.elapsed_s, 1150, 55, 640, 1100, 0, 0, 0}; });
    EXPECT_THAT(troubles(), ElementsAre("FAIL Throughput: b GPU 3", "FAIL GPUs alike: b GPU 3", "review Power: b GPU 3",
                                        "review SM clock: b GPU 3"));
    change(11, [](Sample& s) { s = {s.elapsed_s, 1420, 71, 985, 1380, 4, 0, 0}; });
    EXPECT_THAT(troubles(), ElementsAre("review GPUs alike: b GPU 3"));
}

TEST_F(Cluster, ASlowNodeDoesNotHideInTheMedian) {
    for (std::size_t gpu = 0; gpu < 8; ++gpu) {
        change(gpu, [](Sample& s) { s.tflops = 1410; });
    }
    EXPECT_THAT(troubles(), ElementsAre("review GPUs alike: 8", "review Nodes alike: a"));
}

TEST_F(Cluster, WrongProductsAndMemoryErrorsFail) {
    evidence.gpus[0].samples.back().wrong_products = 1;
    evidence.gpus[1].first.state = Event::wrong;
    evidence.gpus[2].first.digest = "other";
    evidence.gpus[3].samples.back().ecc_uncorrected = 1;
    evidence.gpus[4].samples.back().ecc_corrected = 1;
    evidence.gpus[5].gpu.power_limit_w = 850;
    evidence.gpus[6].last = {Event::fault, "an illegal memory access"};
    EXPECT_THAT(troubles(),
                ElementsAre("FAIL Burn: a GPU 6", "FAIL Products: a GPU 0, a GPU 1", "review Products: a GPU 2",
                            "review Power: a GPU 5", "FAIL ECC: a GPU 3", "review ECC: a GPU 4"));
}

TEST_F(Cluster, AFallBackToSocketsFailsWhateverTheRate) {
    measure("rail", 2.1, "sockets");
    measure("all", 3.9, "NVLink or P2P + sockets");
    EXPECT_THAT(troubles(), ElementsAre("FAIL Each rail: 8", "FAIL Each rail, path: 8", "FAIL All together: all GPUs",
                                        "FAIL All together, path: all GPUs"));
    EXPECT_THAT(line("Each rail"), HasSubstr("| NCCL fell back to sockets"));
    measure("rail", 47.5, "sockets");
    measure("all", 380, "NVLink or P2P + RDMA without GPUDirect (IB)");
    measure("b", 835, "NVLink or P2P + shared memory");
    EXPECT_THAT(troubles(), ElementsAre("FAIL Inside a node, path: b", "FAIL Each rail, path: 8",
                                        "FAIL All together, path: all GPUs"));
    hints.references.add("[accept]\npath_between_nodes = 'rdma'\npath_inside_node = 'any'", "ours.toml");
    EXPECT_THAT(troubles(), ElementsAre("FAIL Each rail, path: 8"));
    EXPECT_THAT(line("Each rail, path"), HasSubstr("accept.path_between_nodes in ours.toml"));
}

TEST_F(Cluster, OfSeveralNvlinkDomainsIsNotJudgedByItsNics) {
    measure("rail", 90, concat("NVLink or P2P + ", direct));
    measure("all", 900, concat("NVLink or P2P + ", direct));
    EXPECT_THAT(troubles(), ElementsAre("not tested Each rail: 8", "not tested All together: all GPUs"));
    EXPECT_THAT(line("All together"), HasSubstr("NCCL_MNNVL_ENABLE=0"));
}

TEST_F(Cluster, OnGraceNeedsGpuDirectOnlyOfAnNcclThatUsesIt) {
    measure("rail 0", 47.5, "RDMA without GPUDirect (IB)");
    evidence.all_reduces[2].gpu_name = "NVIDIA GH200 120GB";
    for (const auto& [version, grade] : {std::pair{"2.9.9", "review"}, {"2.26.5", "review"}, {"2.27.3", "FAIL"}}) {
        launch.setup[setup_names::nccl] = version;
        EXPECT_THAT(troubles(), ElementsAre(concat(grade, " Each rail, path: rail 0")));
    }
}

TEST_F(Cluster, TwoDeadNicsOfEightShowInTheRailsAndNotInTheWhole) {
    evidence.nodes[1] = {"b", "", 6, "mlx5_2, mlx5_6"};
    for (const char* rail : {"rail 2", "rail 3", "rail 6", "rail 7"}) {
        measure(rail, 23.9, direct);
    }
    measure("all", 520, direct);
    EXPECT_THAT(troubles(), ElementsAre("FAIL Links: b", "FAIL Each rail: 4"));
    EXPECT_THAT(line("Links"), HasSubstr("b: 6 x 400 Gb/s; down: mlx5_2, mlx5_6 | 8 x 400 Gb/s"));
    EXPECT_THAT(line("Each rail"),
                ::testing::MatchesRegex("rail 2, rail 3, rail 6, rail 7: 23.9 GB/s.*share one NIC.*"));
    evidence.nodes[0].links = launch.links = 6;
    EXPECT_THAT(troubles(), ElementsAre("review Links: a, b", "FAIL Each rail: 4"));
    EXPECT_THAT(line("All together"), HasSubstr("8 NICs"));
    hints.nics = 8;
    EXPECT_THAT(troubles(), ElementsAre("FAIL Links: a, b", "FAIL Each rail: 4"));
}

TEST_F(Cluster, LinksSlowerThanTheContractAndAMissingGpuFail) {
    hints.link_gbps = 800;
    evidence.gpus.pop_back();
    for (burn::Burned& burned : evidence.gpus) {
        burned.gpu.gpus_in_node = burned.gpu.host == "a" ? 8 : 7;
    }
    EXPECT_THAT(troubles(), ElementsAre("FAIL GPUs: b", "FAIL Links: a, b", "FAIL Each rail: 8"));
}

TEST_F(Cluster, ARailWellBehindTheOthersIsReviewed) {
    measure("rail 5", 41, direct);
    EXPECT_THAT(troubles(), ElementsAre("review Each rail: rail 5"));
}

TEST_F(Cluster, WhatWasNotTestedNeverPasses) {
    const Evidence healthy = evidence;
    const std::vector<std::pair<std::function<void()>, const char*>> cases{
        {[&] { evidence.gpus[0].last = {}; }, "Burn: a GPU 0"},
        {[&] {
             evidence.gpus[0] = {evidence.gpus[0].gpu, {}, {}, {Event::unable}};
         },
         "Burn: a GPU 0"},
        {[&] { evidence.gpus[0].samples.resize(8); }, "Droop: a GPU 0"},
        {[&] { evidence.gpus[0].gpu.gpus_in_node = 9; }, "GPUs: a"},
        {[&] { change(0, [](Sample& s) { s.throttle_reasons = burn::unknown; }); }, "Throttling: a GPU 0"},
        {[&] { change(0, [](Sample& s) { s.temperature_c = burn::unknown; }); }, "Temperature: a GPU 0"},
        {[&] { change(0, [](Sample& s) { s.power_w = burn::unknown; }); }, "Power: a GPU 0"},
        {[&] { change(0, [](Sample& s) { s.sm_clock_mhz = burn::unknown; }); }, "SM clock: a GPU 0"},
        {[&] { change(0, [](Sample& s) { s.ecc_corrected = burn::unknown; }); }, "ECC: a GPU 0"},
        {[&] { evidence.settings.type = "tf32"; }, "Throughput: 16"},
        {[&] { evidence.all_reduces[0].gpu_name = "NVIDIA X"; }, "Inside a node: a"},
        {[&] { evidence.all_reduces[2].path = "unknown"; }, "Each rail, path: rail 0"},
        {[&] { measure("all", 600, "NVLink or P2P"); }, "All together: all GPUs"},
        {[&] { evidence.all_reduces.back().state = AllReduce::planned; }, "All together: all GPUs"},
        {[&] { launch.ending = Ending::cut_short; }, "Job: "}};
    for (const auto& [spoil, expected] : cases) {
        evidence = healthy;
        spoil();
        EXPECT_THAT(troubles(), ElementsAre(concat("not tested ", expected)));
    }
    evidence = healthy;
    evidence.settings.size = 1024;
    launch.link_gbps = 0;
    EXPECT_THAT(troubles(), ElementsAre("not tested Links: a, b", "not tested Throughput: 16", "not tested Power: 16",
                                        "not tested Each rail: 8", "not tested All together: all GPUs"));
}

TEST_F(Cluster, UsersOverrideLimitsAndAreToldOfMistakes) {
    hints.references.add("[[product]]\ngpu = 'B200'\ntype = 'BF16'\nleast_TFLOPS = 1600\nsource = 'the contract'", "a");
    EXPECT_THAT(troubles(), ElementsAre("review Throughput: 16"));
    hints.references.add("[burn]\nfailing_share = 1", "b");
    EXPECT_THAT(troubles(), ElementsAre("FAIL Throughput: 16"));
    for (const auto& [text, message] :
         {std::pair{"[burn]\nreview_drop = 0.1", "c:2: unknown key 'review_drop'; did you"},
          std::pair{"[burn]\nreview_droop = 3", "c:2: review_droop: "},
          std::pair{"[accept]\npath_between_nodes = 'ib'", "c:2: path_between_nodes: "}}) {
        EXPECT_THAT(error_of([&, toml = text] { hints.references.add(toml, "c"); }), HasSubstr(message));
    }
}

TEST(AcceptancePlan, EachGpuHasOneRankAndMeetsEachStageOnceInAnyLaunch) {
    std::mt19937 random(7);
    const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
    for (int trial = 0; trial < 200; ++trial) {
        const int nodes = 1 + up_to(3);
        const int gpus = 1 + up_to(7);
        const bool sees_own = up_to(3) == 1;
        const int ranks = sees_own ? gpus : up_to(10);
        const auto nics = static_cast<std::uint64_t>(up_to(8));
        std::vector<std::string> hosts;
        std::vector<std::vector<burn::Gpu>> visible;
        for (int rank = 0; rank < nodes * ranks; ++rank) {
            const bool is_cyclic = trial % 2 == 0;
            hosts.push_back(concat('n', is_cyclic ? rank % nodes : rank / ranks));
            visible.push_back(sees_own ? b200s(1, is_cyclic ? rank / nodes : rank % ranks) : b200s(gpus));
        }
        const std::vector<Seat> seats = assign_gpus(hosts, visible);
        ASSERT_EQ(std::ssize(seats), nodes * gpus);
        std::map<std::string, std::multiset<std::string>> met;
        for (const Round& round : plan_all_reduces(seats, nics)) {
            std::set<int> busy;
            EXPECT_TRUE(round[0].record.stage != "rail" || round.size() <= nics);
            for (const accept::Test& test : round) {
                EXPECT_EQ(test.record.state, "planned");
                for (const auto& [rank, first] : test.first_device) {
                    EXPECT_TRUE(busy.insert(rank).second);
                    const auto at = static_cast<std::size_t>(rank);
                    for (std::size_t i = 0; i < test.seats.size() / test.first_device.size(); ++i) {
                        const std::string& uuid = visible[at].at(static_cast<std::size_t>(first) + i).uuid;
                        EXPECT_TRUE(test.record.stage != "rail" || test.record.name == "rail " + uuid.substr(4));
                        met[test.record.stage].insert(hosts[at] + uuid);
                    }
                }
            }
            const bool is_all_at_once = ranks >= gpus && nics >= static_cast<std::uint64_t>(gpus);
            EXPECT_TRUE(round[0].record.stage != "rail" || !is_all_at_once || std::ssize(round) == gpus);
        }
        for (const char* stage : {"node", "rail", "all"}) {
            EXPECT_EQ(met[stage].size(), seats.size());
            EXPECT_EQ(std::set(met[stage].begin(), met[stage].end()).size(), seats.size());
        }
    }
}

TEST(AcceptancePlan, ARecordSurvivesItsWayBetweenProcesses) {
    std::mt19937_64 random(3);
    for (int trial = 0; trial < 200; ++trial) {
        AllReduce sent{.ranks = random() >> 12};
        for (std::uint64_t i = random() % 5; i > 0; --i) {
            sent.message += "a \t\n\\\""[random() % 6];
            sent.bytes.push_back(random());
            sent.busbw_gb_per_s.push_back(static_cast<double>(random() % 1000) / 8);
        }
        const auto got = burn::from_line<AllReduce>(burn::line_of(sent));
        EXPECT_EQ(std::tuple(got.ranks, got.message, got.rates()),
                  std::tuple(sent.ranks, printable(sent.message), sent.rates()));
    }
    EXPECT_FALSE(burn::is_known(burn::from_line<Sample>(burn::line_of(Sample{})).power_w));
    EXPECT_THAT(error_of([] { burn::from_line<Sample>("1\t2"); }), HasSubstr("no temperature_C"));
}

}  // namespace
}  // namespace fabmark::testing
