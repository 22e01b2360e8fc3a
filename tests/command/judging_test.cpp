// compare, explain and report, and what `info` makes of a machine.

#include <cmath>
#include <random>

#include "c/fabmark/compare/comparison.hpp"
#include "c/fabmark/explain/expectation.hpp"
#include "tests/command/samples.hpp"
#include "util/topology/hardware.hpp"

namespace fabmark::testing {
namespace {

using command::compare;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::uint64_t gib = 1UL << 30;

Results noisy_launches(std::mt19937& random, int launches, double noise, double slowing = 1) {
    std::lognormal_distribution<double> draw(0, noise);
    std::string text;
    for (int launch = 0; launch < launches; ++launch) {
        const double of_launch = draw(random);
        std::vector<double> latencies;
        for (int size = 0; size < 20; ++size) {
            latencies.push_back(of_launch * draw(random) * (size == 7 ? slowing : 1));
        }
        text += latency_launch(latencies);
    }
    return read_text(text);
}

TEST(Compare, TheIntervalIsWelchs) {
    // The logarithms are 0, 1, 2 and 3, 4, 5: the error is the root of 2/3, and t at 4 degrees of freedom is 2.7764.
    const std::vector before{1.0, std::exp(1), std::exp(2)};
    const std::vector after{std::exp(3), std::exp(4), std::exp(5)};
    const stats::Ratio ratio = stats::RatioEstimator(0.05).estimate(before, after);
    EXPECT_NEAR(std::log(ratio.value()), 3, 1e-9);
    EXPECT_NEAR(std::log(ratio.interval.value().high), 3 + 2.7764 * std::sqrt(2.0 / 3), 1e-3);
}

TEST(Compare, StudentsLimitsAreThoseOfBoostMath) {
    EXPECT_NEAR(stats::students_t_limit(1, 0.5), 1, 1e-9);
    EXPECT_NEAR(stats::students_t_limit(1.25, 0.05), 8.027951377, 1e-8);
    EXPECT_NEAR(stats::students_t_limit(1.25, 5e-7), 80815.71933, 1e-4);
    EXPECT_NEAR(stats::students_t_limit(30.25, 5e-7), 6.355227853, 1e-8);
    EXPECT_NEAR(stats::students_t_limit(1e5, 0.05), 1.959987708, 1e-8);
}

TEST(Compare, NoiseAloneRarelyGivesAVerdictEvenWithNoTolerance) {
    std::mt19937 random(3);
    int alarms = 0;
    for (int round = 0; round < 200; ++round) {
        const int launches = 2 + round % 5;
        alarms += compare(noisy_launches(random, launches, 0.2), noisy_launches(random, launches, 0.2), 0).counts[0] > 0
                      ? 1
                      : 0;
    }
    EXPECT_LE(alarms, 10);
}

TEST(Compare, OneSlowSizeIsFoundAmongTheSame) {
    std::mt19937 random(4);
    const Results usual = noisy_launches(random, 5, 0.005);
    const Results slow = noisy_launches(random, 5, 0.005, 1.2);
    const auto worse = compare(usual, slow);
    EXPECT_EQ(worse.counts, (std::array<std::size_t, 4>{1, 0, 19, 0}));
    EXPECT_EQ(worse.status, 1);
    EXPECT_EQ(compare(slow, usual).counts, (std::array<std::size_t, 4>{0, 1, 19, 0}));
    EXPECT_EQ(compare(slow, usual).status, 0);
}

TEST(Compare, LessBandwidthIsSlowerAndRoundingIsNoChange) {
    const auto logs = [](const std::string& figure) {
        const std::string log = "# OSU MPI Bandwidth Test v7.5\n# Size Bandwidth (MB/s)\n1 " + figure + '\n';
        return log + log + log;
    };
    expect_answer(fabmark_on("compare", {logs("100.00"), logs("80.00")}), 1,
                  {"100.00 80.00 0.800", "1 slower", "--changes lists only"});
    expect_answer(fabmark_on("compare", {logs("0.11"), logs("0.10")}), 0, {"0 slower"});
}

TEST(Compare, AChangeMustExceedThatOfTheMachineItself) {
    const auto launches = [](double latency_us, int probe_ns, const char* cores = "0") {
        const std::string launch = latency_launch(
            {latency_us}, concat(R"(,"core_to_core_ns":)", probe_ns, R"(,"placement":[{"cores":")", cores, "\"}]"));
        return launch + launch;
    };
    expect_answer(fabmark_on("compare", {launches(1, 30), launches(3, 120)}), 2,
                  {"1 undecided", "took 30 ns", "now takes 120 ns"});
    expect_answer(fabmark_on("compare", {launches(1, 30), launches(6, 120)}), 1, {"1 slower"});
    expect_answer(fabmark_on("compare", {launches(1, 30), launches(3, 120, "8")}), 1, {"1 slower", "cores 0 8"});
}

TEST(Compare, ALaunchThatDidNotFinishIsNoPass) {
    const std::string whole = latency_launch({1});
    const std::string killed = whole.substr(0, whole.find(R"({"record":"end")"));
    expect_answer(fabmark_on("compare", {whole + killed, whole + whole}), 0, {"1 same"});
    expect_answer(fabmark_on("compare", {whole + whole, whole + killed}), 2, {"did not finish"});
}

TEST(Compare, OneLaunchASideGivesRatiosAndNoVerdict) {
    expect_answer(fabmark_on("compare", {latency_launch({1}), latency_launch({3})}), 2,
                  {"3.000 - undecided", "one launch a side", "--repeat 5"});
}

TEST(Compare, UnlikeRunsAreNotCompared) {
    const std::string launch = latency_launch({1});
    expect_answer(fabmark_on("compare", {launch, replaced(launch, "\"nodes\":1", "\"nodes\":2")}), 2,
                  {"differ in nodes (1 and 2)", "Nothing was compared"});
    const std::string on_gpu = replaced(launch, "\"bytes\"", R"("method":{"buffers":"device,device"},"bytes")");
    const std::string log = "# OSU MPI Latency Test v7.5\n# Size Latency (us)\n1 2.00\n";
    expect_answer(fabmark_on("compare", {log, on_gpu}), 2, {"differ in buffers (host,host and device,device)"});
    expect_answer(fabmark_on("compare", {log, replaced(on_gpu, "device", "host")}), 2,
                  {"2.00 1.00 0.500", "taken to be alike: nodes"});
}

TEST(Compare, ListsWhatChangedInTheSetUpAndFailsOnWrongData) {
    const std::string before = read_file(fixture("schema1.jsonl"));
    const std::string after = replaced(replaced(before, "28.43.1014", "28.45.4028"), "NCCL_IB_HCA", "NCCL_ALGO");
    expect_answer(fabmark_on("compare", {before, after}), 2,
                  {"NIC firmware 28.43.1014 28.45.4028", "NCCL_IB_HCA mlx5 not set", "NCCL_ALGO not set mlx5"});
    expect_answer(fabmark_on("compare", {before, replaced(before, "\"pass\"", "\"fail\"")}), 1,
                  {"delivered wrong data"});
}

TEST(Explain, TwoSparks) {
    const std::string slow = NcclSample{.program = "all_gather", .busbw_gbps = {{32 << 20, 15.64}}}.log();
    const std::string healthy =
        NcclSample{.program = "all_gather", .busbw_gbps = {{16 * gib, 24.22}}, .library = "22903"}.log();
    expect_answer(fabmark_on("explain --link 200G --nics 1", {healthy}), 0,
                  {"24.2 GB/s is 194 Gb/s, 97% of the link", "Verdict healthy"});
    expect_answer(fabmark_on("explain --link 200G --nics 1", {slow}), 2,
                  {"15.6 GB/s is 125 Gb/s, 63% of the link", "inconclusive", "two PCIe devices", "firmware"});
    expect_answer(fabmark_on("explain --link 200G",
                             {NcclSample{.program = "all_gather", .busbw_gbps = {{16 * gib, 15.9}}}.log()}),
                  1, {"FAIL"});
    expect_answer(fabmark_on("compare", {slow, healthy}), 2,
                  {"differ in size (32 MiB and 16 GiB)", "NCCL 2.28.9 2.29.3", "do not compare directly"});
}

TEST(Explain, EachNicOfANodeCounts) {
    const auto cluster = [](const char* program, double busbw, const std::string& info = "") {
        return NcclSample{program, 16, 2, "NVIDIA H100 80GB HBM3", {{gib, busbw}, {2 * gib, busbw}}, "22809", info}
            .log();
    };
    expect_answer(fabmark_on("explain --link 400G", {cluster("all_reduce", 90)}), 1,
                  {"at most 400.0 GB/s", "750.0 GB/s", "about that of 2 of the 8 NICs"});
    expect_answer(fabmark_on("explain --link 400G", {cluster("all_reduce", 370)}), 0, {"hide dead NICs"});
    expect_answer(fabmark_on("explain --link 400G", {cluster("all_reduce", 300)}), 2, {"Verdict review"});
    expect_answer(fabmark_on("explain --link 400G", {cluster("alltoall", 85)}), 0, {"at most 93.8 GB/s"});
    expect_answer(fabmark_on("explain --link 100G", {cluster("all_gather", 370)}), 2,
                  {"more than this hardware can carry"});
    expect_answer(fabmark_on("explain", {cluster("all_reduce", 370)}), 2, {"no reference"});
    expect_answer(fabmark_on("explain", {cluster("all_reduce", 3,
                                                 "n0:1:1 [0] NCCL INFO Channel 00 : 8[0] -> 0[0] via NET/Socket/0\n")}),
                  2, {"review", "fell back to sockets"});
}

TEST(Explain, EachSendingNodeCountsInATestOfManyPairs) {
    const auto launch = [](double mbps, const char* pairs = "all", bool ends = true) {
        return fabmark_on(
            "explain --link 200G --nics 1",
            {concat(R"({"record":"run","schema":1,"ranks":16,"nodes":4})", '\n',
                    R"({"record":"result","benchmark":"osu_mbw_mr","bytes":1073741824,"method":{"pairs":")", pairs,
                    R"("},"bandwidth_MBps":{"mean":)", mbps, R"(},"validation":"pass"})", '\n',
                    ends ? R"({"record":"end","status":"ok"})" : "")});
    };
    expect_answer(launch(48000), 0, {"2 nodes send at once: at most 50.0 GB/s"});
    expect_answer(launch(24000), 1, {"FAIL"});
    expect_answer(launch(24000, "4"), 0, {"healthy"});
    expect_answer(launch(24000, "1"), 2, {"no reference", "share a node"});
    expect_answer(launch(48000, "all", false), 2, {"review", "did not finish"});
}

TEST(Explain, OneDipAtTheLastSizeIsNoPlateau) {
    const auto curve = [](double at_2_mib) {
        return NcclSample{.busbw_gbps = {{512 << 10, 6}, {1 << 20, 10}, {2 << 20, at_2_mib}, {4 << 20, 3}}}.log();
    };
    expect_answer(fabmark_on("explain --link 200G", {curve(15)}), 2, {"inconclusive"});
    expect_answer(fabmark_on("explain --link 200G", {curve(5)}), 1, {"FAIL"});
}

TEST(Explain, OneNodeIsJudgedOnlyByAReference) {
    const auto node = [](const char* gpu, double busbw) {
        return NcclSample{"all_reduce", 8, 1, gpu, {{4 * gib, busbw}, {8 * gib, busbw}}}.log();
    };
    expect_answer(fabmark_on("explain", {node("NVIDIA H100 80GB HBM3", 478)}), 0, {"100% of the reference"});
    expect_answer(fabmark_on("explain", {node("NVIDIA H200", 367)}), 2, {"review", "NVLS may be off"});
    expect_answer(fabmark_on("explain --link 400G", {node("NVIDIA H200 NVL", 50)}), 2,
                  {"no reference", "8 x NVIDIA H200 NVL in one node; --references adds one"});
    expect_answer(fabmark_on("explain --link 400G", {latency_launch({1})}), 2,
                  {"Run it across two nodes", "neither a pass nor a failure (status 2)"});
    TempFolder folder;
    const std::string entry =
        "[[all_reduce]]\ngpu = 'H200 NVL'\nranks = 8\nnodes = 1\nbytes = '1G'\nbusbw_GBps = 52\nsource = 'ours'\n";
    expect_answer(fabmark_on("explain --references " + folder.write("a.toml", entry), {node("NVIDIA H200 NVL", 50)}), 0,
                  {"(ours)"});
    expect_answer(fabmark_on("explain --references " + folder.write("b.toml", replaced(entry, "ranks", "rank")), {}), 2,
                  {"b.toml:3: unknown key 'rank'; did you mean ranks?"});
}

TEST(Explain, TakesTheLinkFromTheResults) {
    expect_answer(
        run({"fabmark", "explain", fixture("schema1.csv")}), 0,
        {"200 Gb/s (as recorded)", "24.0 GB/s is 192 Gb/s, 96% of the link", "osu_multi_lat was skipped: odd"});
}

TEST(Explain, NcclsPathSaysNothingOfTheMpiTestsInItsLaunch) {
    const std::string results = replaced(read_file(fixture("schema1.jsonl")), "RDMA without GPUDirect (IB)", "sockets");
    expect_answer(fabmark_on("explain", {replaced(results, "\"nodes\":2", "\"nodes\":1")}), 2,
                  {"Verdicts: review 1, no reference 3."});
}

// One launch on two nodes of one GPU each, with a test that reaches 24 GB/s for each path.
std::string launch_with_paths(const std::map<std::string, std::string>& paths) {
    std::string text = R"({"record":"run","schema":1,"ranks":2,"nodes":2})";
    for (const auto& [benchmark, path] : paths) {
        text += concat('\n', R"({"record":"result","benchmark":")", benchmark, R"(","bytes":)", gib,
                       R"(,"latency_us":{"mean":45000},"busbw_GBps":{"mean":24},"validation":"pass","path":")", path,
                       "\"}");
    }
    return text + '\n' + R"({"record":"end","status":"ok"})" + '\n';
}

TEST(Explain, EachTestOfALaunchHasItsOwnPath) {
    const std::string direct = "RDMA with GPUDirect (IB)";
    const std::string mixed = launch_with_paths({{"all_gather_perf", "sockets"}, {"all_reduce_perf", direct}});
    expect_answer(fabmark_on("explain", {mixed}), 2,
                  {"Path sockets.", "Path " + direct + '.', "Verdicts: review 1, no reference 1."});
    const std::string alike = launch_with_paths({{"all_gather_perf", direct}, {"all_reduce_perf", direct}});
    expect_answer(fabmark_on("compare", {alike, mixed}), 2, {concat("NCCL path ", direct, ' ', direct, " + sockets")});
}

TEST(Explain, NvlinkBetweenNodesIsNotJudgedByTheirNics) {
    const auto over = [](const std::string& path) {
        return fabmark_on("explain --link 200G", {launch_with_paths({{"all_gather_perf", path}})});
    };
    expect_answer(over("RDMA with GPUDirect (IB)"), 0, {"Verdict healthy"});
    expect_answer(over("NVLink or P2P"), 2, {"no reference", "NCCL_MNNVL_ENABLE=0"});
    const std::string rack =
        replaced(replaced(replaced(launch_with_paths({{"all_reduce_perf", "NVLink or P2P"}}), R"("ranks":2,"nodes":2)",
                                   R"("ranks":72,"nodes":18,"placement":[{"gpu":{"name":"NVIDIA GB200"}}])"),
                          R"("mean":24)", R"("mean":900)"),
                 concat(gib), concat(16 * gib));
    expect_answer(fabmark_on("explain --link 400G", {rack}), 0, {"of the reference"});
    const NcclSample trimmed{"all_gather",
                             16,
                             2,
                             "NVIDIA H100",
                             {{gib, 370}},
                             "22809",
                             "n0:1:1 [0] NCCL INFO Channel 00 : 0[0] -> 1[1] via P2P/IPC\n"};
    expect_answer(fabmark_on("explain --link 400G", {trimmed.log()}), 0, {"Verdict healthy"});
}

TEST(Explain, NeverPassesOneRankOrWrongData) {
    expect_answer(
        fabmark_on("explain --link 1G", {"134217728 33554432 float sum -1 631.9 212.41 0.00 0 631.9 212.41 0.00 0\n"}),
        2, {"invalid", "nothing was communicated"});
    expect_answer(fabmark_on("explain",
                             {"134217728 33554432 float sum -1 631.9 212.41 212.41 2e+06 631.9 212.41 212.41 2e+06\n"}),
                  1, {"FAILED at 128 MiB"});
    const std::string log = NcclSample{.busbw_gbps = {{gib, 24}}}.log();
    expect_answer(fabmark_on("explain --link 200G", {replaced(log, "24.00  0\n", "24.00  17\n")}), 1,
                  {"FAILED at 1 GiB"});
    expect_answer(fabmark_on("explain --link 200G", {replaced(log, ": 0 OK", ": 2 FAILED")}), 1, {"wrong data"});
}

TEST(Explain, FindsCliffsAndOutliers) {
    expect_answer(fabmark_on("explain", {latency_launch({1, 1, 9, 1, 1, 2, 4, 20, 40})}), 2,
                  {"1.00 us at 1 B", "An outlier at 4 B: 9.00 us", "Latency steps up 5.0x from 64 B to 128 B"});
}

TEST(Explain, ALinkRateIsInBitsUnlessItSaysBytes) {
    for (const char* text : {"200G", "200g", "200Gb/s", "200gbit", "25GB/s", "0.2T", "200000M"}) {
        EXPECT_DOUBLE_EQ(command::parse_link_rate(text), 200) << text;
    }
    for (const char* text : {"200", "200GB", "fast", "", "0G"}) {
        EXPECT_NE(error_of([&] { command::parse_link_rate(text); }), "") << text;
    }
}

TEST(Report, IsSelfContainedAndKeepsTextAsText) {
    TempFolder folder;
    const std::string hostile = "<script>alert(1)</script>`touch " + folder.path("ran") + "`'";
    const std::string results =
        replaced(replaced(read_file(fixture("schema1.jsonl")), "=first", hostile), "osu_bw", hostile);
    const Outcome outcome = run({"fabmark", "report", folder.write("<b>.jsonl", results),
                                 folder.write("log", NcclSample{.busbw_gbps = {{gib, 2}}}.log()), "-o",
                                 folder.path("page.html"), "--title", hostile, "--link", "200G"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    const std::string page = read_file(folder.path("page.html"));
    expect_words(page, {"&#60;script&#62;alert(1)", "&#60;b&#62;.jsonl", "<svg", "class='badge fail'",
                        "class='badge healthy'", "28.43.1014", "Not compared"});
    for (const char* part : {"<script", "src=", "href=\"http", "url(http", "@import"}) {
        EXPECT_THAT(page, Not(HasSubstr(part)));
    }
    EXPECT_FALSE(std::filesystem::exists(folder.path("ran")));
}

TEST(Report, RefusesToLoseAFileOrToRunWithoutGnuplot) {
    TempFolder folder;
    const std::string path = folder.write("a.jsonl", latency_launch({1}));
    expect_answer(run({"fabmark", "report", path, "-o", path}), 2, {"is not a web page"});
    EXPECT_EQ(read_file(path), latency_launch({1}));
    expect_answer(run({"fabmark", "report", path, "-o", "/dev/full"}), 2, {"No space left"});
    expect_answer(run({build_folder() / "fabmark", "report", path, "-o", folder.path("page")}, {"PATH=/nowhere"}), 2,
                  {"plots need gnuplot"});
}

TEST(Command, LinksNeitherMpiNorCuda) {
    const std::string libraries = run({"ldd", build_folder() / "fabmark"}).out;
    EXPECT_THAT(libraries, HasSubstr("libc."));
    EXPECT_THAT(libraries + run({"ldd", build_folder() / "fabmark-job"}).out, Not(HasSubstr("nccl")));
    EXPECT_THAT(libraries, Not(::testing::ContainsRegex("mpi|cuda")));
    expect_answer(run({"fabmark", "compair"}), 2, {"did you mean compare?"});
}

// Two NUMA nodes. On the first, a GPU and mlx5_0 share a PCIe switch; mlx5_1 is on the second.
TEST(Hardware, FindsTheNearestNicAndWhatIsBadlyPlaced) {
    TempFolder root;
    for (const auto& [path, text] :
         std::map<std::string, std::string>{{"bus/pci/devices/0000:03:00.0/current_link_width", "8"},
                                            {"bus/pci/devices/0000:03:00.0/max_link_width", "16"},
                                            {"bus/pci/devices/0000:04:00.0/current_link_width", "8"},
                                            {"bus/pci/devices/0000:04:00.0/current_link_speed", "16.0 GT/s PCIe"},
                                            {"class/infiniband/mlx5_0/fw_ver", "28.1"},
                                            {"class/infiniband/mlx5_0/ports/1/rate", "400 Gb/sec (4X NDR)"},
                                            {"class/infiniband/mlx5_0/ports/1/state", "4: ACTIVE"},
                                            {"class/infiniband/mlx5_0/ports/1/link_layer", "InfiniBand"},
                                            {"class/infiniband/mlx5_1/ports/1/rate", "400 Gb/sec (4X NDR)"},
                                            {"class/infiniband/mlx5_1/ports/1/state", "4: ACTIVE"},
                                            {"module/nvidia/version", "580.1"}}) {
        root.write("sys/" + path, text + '\n');
    }
    setenv("HWLOC_XMLFILE", fixture("two_numa_nodes.xml").c_str(), 1);
    Hardware hardware =
        survey_node("a", {{"a", "1", "", "", "0000:03:00.0"}, {"a", "1"}, {"a", "0-1"}}, root.path("sys"));
    unsetenv("HWLOC_XMLFILE");
    ASSERT_EQ(hardware.nodes[0].nics.size(), 2U);
    EXPECT_EQ(hardware.nodes[0].nics[0].kind, "InfiniBand");
    EXPECT_EQ(hardware.ranks[0].nics + ' ' + hardware.ranks[0].nic_path, "mlx5_0 PCIe switch");
    EXPECT_EQ(hardware.ranks[1].nics + ' ' + hardware.ranks[1].nic_path, "mlx5_1 NUMA node");
    EXPECT_EQ(hardware.ranks[2].nics, "mlx5_0,mlx5_1");
    hardware.nodes.push_back(hardware.nodes[0]);
    hardware.nodes[1].host = "b";
    hardware.nodes[1].nics[1].is_up = false;
    hardware.nodes[1].gpu_driver = "575.2";
    expect_words(join(remarks_on_hardware(hardware), "\n"),
                 {"another NUMA node than that of the GPU: rank 0.", "vary: rank 2.", "8 of its 16 lanes: rank 0.",
                  "carries 126 Gb/s of the link's 400: mlx5_0 on a", "400 on b; 400+400 on a",
                  "GPU driver: 575.2 on b; 580.1 on a"});
}

// A GH200; a card that bonds two ports, with two virtual functions; and two virtual functions of a card that is hidden.
TEST(Hardware, CountsEachPhysicalLinkOnceAndAtItsWholeRate) {
    TempFolder root;
    for (const std::string name : {"mlx5_bond_0", "mlx5_2", "mlx5_3", "mlx5_4", "mlx5_5"}) {
        root.write("class/infiniband/" + name + "/ports/1/rate", "200 Gb/sec (4X HDR)\n");
        root.write("class/infiniband/" + name + "/ports/1/state", "4: ACTIVE\n");
    }
    root.write("class/net/eth0/master/speed", "400000\n");
    root.write("bus/pci/devices/0000:01:00.0/current_link_width", "1\n");
    root.write("bus/pci/devices/0000:01:00.0/max_link_width", "16\n");
    for (const std::string function : {"02:00.2", "02:00.3", "03:00.2", "03:00.3"}) {
        const std::string folder = root.path("bus/pci/devices/0000:" + function);
        std::filesystem::create_directory(folder);
        std::filesystem::create_symlink(concat("../0000:", function.substr(0, 6), '0'), folder + "/physfn");
    }
    setenv("HWLOC_XMLFILE", fixture("virtual_functions.xml").c_str(), 1);
    const Hardware hardware = survey_node("a", {{"a", "0", "", "NVIDIA GH200 120GB", "0000:01:00.0"}}, root.path());
    unsetenv("HWLOC_XMLFILE");
    Words links;
    for (const Nic& nic : hardware.nodes[0].nics) {
        links.push_back(concat(nic.name, ' ', nic.gbps));
    }
    EXPECT_EQ(links, (Words{"mlx5_bond_0 400", "mlx5_4 200"}));
    EXPECT_EQ(hardware.ranks[0].gpu_pcie.most_lanes, 16);
    EXPECT_EQ(remarks_on_hardware(hardware), Words{});
}

TEST(Hardware, NumbersCoresAlikeWhereCpusAlternateBetweenSockets) {
    const TempFolder root;
    setenv("HWLOC_SYNTHETIC", "pack:2 [numa] core:4 pu:1(indexes=0,2,4,6,1,3,5,7)", 1);
    const Hardware hardware = survey_node("a", {{"a", "0,2,4,6"}, {"a", "1"}}, root.path());
    unsetenv("HWLOC_SYNTHETIC");
    EXPECT_EQ(hardware.ranks[0].numa + ' ' + hardware.ranks[1].numa, "0 1");
}

}  // namespace
}  // namespace fabmark::testing
