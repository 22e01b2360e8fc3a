// What the *_perf programs make of their measurements. Threads stand in for ranks.

#include <random>

#include "tests/support/errors.hpp"
#include "tests/support/lone_team.hpp"
#include "util/measure/perf_figures.hpp"
#include "util/measure/thread_team.hpp"
#include "util/result/perf_report.hpp"
#include "util/result/perf_table.hpp"
#include "util/result/plateau.hpp"
#include "util/topology/nccl_path.hpp"
#include "util/validate/host_content.hpp"

namespace fabmark::perf {
namespace {

using fabmark::testing::error_of;
using fabmark::testing::LoneTeam;
using fabmark::testing::read_file;
using fabmark::testing::TempFolder;
using fabmark::testing::words_of;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

// Two teams of threads, one in each of two "processes" that are threads too.
TEST(ThreadTeams, RankByProcessAndThenByThread) {
    LoneTeam alone({"node1.cluster"});
    ThreadTeam::run(alone, 2, [](ThreadTeam& processes) {
        const std::string failure = error_of([&] {
            ThreadTeam::run(processes, 3, [&](ThreadTeam& team) {
                EXPECT_EQ(team.rank(), 3 * processes.rank() + team.thread());
                EXPECT_EQ(std::pair(team.sum(team.rank()), team.max(-team.rank() - 1)), std::pair(15.0, -1.0));
                EXPECT_EQ(team.broadcast(concat(team.rank()), 4), "4");
                EXPECT_EQ(join(team.gather(concat(team.rank())), ""), "012345");
                team.agree([&] { team.rank() == 5 ? throw Error("no") : void(); });
            });
        });
        EXPECT_EQ(failure, "rank 5 on node1.cluster: no");
    });
}

// An all-gather on two ranks, where rank 0 moves 1 GB/s after 1 us, and rank 1 takes three times as long.
struct Scene {
    std::string options;
    Variables variables{};
    std::uint64_t wrong_in_place = 0;
    bool finishes = true;
    bool passed = false;

    std::string play() {
        const Request request{*find_program("all_gather_perf"),
                              "all_gather_perf_mpi",
                              {"all_gather_perf_mpi"},
                              parse_options(words_of(options)),
                              variables};
        const Device device{0, 3907, "node1.cluster", 1, "000F:01:00.0", "NVIDIA GB10"};
        const Setting setting{{request.words, request.called_as, 22809, 22803, {device, device}}, {}, 2, [] {
                                  return std::set<std::string>{"sockets", "shared memory"};
                              }};
        LoneTeam alone({"node1.cluster"});
        ::testing::internal::CaptureStdout();
        ThreadTeam::run(alone, 2, [&](ThreadTeam& team) { play_on(team, request, setting); });
        return ::testing::internal::GetCapturedStdout();
    }

    void play_on(Team& team, const Request& request, const Setting& setting) {
        const Workload workload(request.program, request.options, variables.traffic, team.rank(), 2);
        Report report(team, request, setting);
        for (const std::uint64_t bytes : request.options.sizes(DataType::float32)) {
            const Load load = workload.load(DataType::float32, bytes, -1);
            const double s = (1e-6 + 1e-9 * static_cast<double>(bytes)) * (1 + 2 * team.rank());
            const Figures figures = figures_of(team, request.options, load, {s, s / 10, {9 * s, s, s, 4 * s}});
            const std::uint64_t wrong = team.rank() == 1 ? wrong_in_place : 0;
            report.add({load.bytes, load.count, DataType::float32, Reduction::none, -1, {figures, figures}}, load,
                       {Checked{}, Checked{wrong > 0 ? 1U : 0U, wrong, wrong > 0 ? "rank 1: it is wrong" : ""}});
        }
        if (const bool is_good = finishes && report.finish({3 << 19, 64 << 20, 512}, ""); team.rank() == 0) {
            passed = is_good;
        }
    }
};

TEST(PerfTable, HasThePeersLayout) {
    Scene scene{"-b 1M -e 4M -f 2 -M 1"};
    EXPECT_THAT(scene.play(),
                EndsWith("# nccl-tests version 2.19.6 nccl-headers=22809 nccl-library=22803\n"
                         "# Collective test starting: all_gather_perf_mpi\n"
                         "# nThread 1 nGpus 1 minBytes 1048576 maxBytes 4194304 step: 2(factor) warmup iters: 1 iters: "
                         "20 agg iters: 1 "
                         "validation: 1 graph: 0 unalign: 0\n"
                         "#\n# Using devices\n"
                         "#  Rank  0 Group  0 Pid   3907 on      node1 device  1 [000f:01:00] NVIDIA GB10\n"
                         "#  Rank  1 Group  0 Pid   3907 on      node1 device  1 [000f:01:00] NVIDIA GB10\n#\n"
                         "#                                                              out-of-place                  "
                         "     in-place          \n"
                         "#       size         count      type   redop    root     time   algbw   busbw  #wrong     "
                         "time   algbw   busbw  #wrong \n"
                         "#        (B)    (elements)                               (us)  (GB/s)  (GB/s)             "
                         "(us)  (GB/s)  (GB/s)         \n"
                         "     1048576        131072     float    none      -1  2099.15    0.50    0.25       0  "
                         "2099.15    0.50    0.25       0\n"
                         "     2097152        262144     float    none      -1  4196.30    0.50    0.25       0  "
                         "4196.30    0.50    0.25       0\n"
                         "     4194304        524288     float    none      -1  8390.61    0.50    0.25       0  "
                         "8390.61    0.50    0.25       0\n"
                         "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 0.249861 \n"
                         "# Plateau: 0.25 GB/s of bus bandwidth, from 1048576 to 4194304 bytes.\n"
                         "# Slowest rank: rank 1 on node1.cluster, 50.0% above the mean of the ranks.\n"
                         "# Path: shared memory + sockets.\n"
                         "#\n# Collective test concluded: all_gather_perf_mpi\n"
                         "# GPU memory usage     : Initialization 1.50 MB | User-Allocated 64.0 MB | Collective 512 B "
                         "| Total  65.5 MB\n"
                         "#\n\n"));
    EXPECT_TRUE(scene.passed);
}

TEST(PerfTable, ShowsTheTimeThatTheOptionsAskFor) {
    const auto table = [](const std::string& options) { return Scene{"-b 4000 -e 4000 " + options}.play(); };
    EXPECT_THAT(table("-a 0 -c 0"), HasSubstr("-1     5.00    0.80    0.40    N/A     5.00"));
    EXPECT_THAT(table("-a 2 -C 1"), ContainsRegex("root  cputime .* -1     0.50    0.80 "));
    EXPECT_THAT(table("-a 3"), HasSubstr("-1    15.00    0.27 "));
    EXPECT_THAT(table("-n 4 -I 1 -K 1"), HasSubstr("0    15.00    60.00    60.00    70.71    10.00"));
    EXPECT_THAT(table("-S 1"), ContainsRegex(" 0  [0-9-]{10} [0-9:]{8}\n"));
}

TEST(PerfTable, FitsNumbersToTheirColumns) {
    EXPECT_THAT(
        (std::vector{fitted(0, 6), fitted(9999.996, 7), fitted(123456.7, 7), fitted(1.2e7, 7), fitted(1.2e6, 6)}),
        ElementsAre("0.00", "10000.0", "123457", "1.2e+07", "1e+06"));
}

TEST(PerfReport, FailsOnWrongDataAndStoresNoFigureOfIt) {
    const TempFolder folder;
    Scene scene{"-b 1K -e 2K -f 2 --results " + folder.path("r"), {}, 1234567};
    EXPECT_THAT(scene.play(),
                ContainsRegex(" 0 .* 1.23457e\\+06\n# Out of bounds values : 2 FAILED\n.*# Plateau: none"));
    EXPECT_FALSE(scene.passed);
    const auto lines = split(read_file(folder.path("r")), '\n');
    ASSERT_EQ(lines.size(), 7U);
    EXPECT_THAT(lines[1],
                ContainsRegex(R"("all_gather_perf","bytes":1024,.*"latency_us":\{"mean":4.048,"fastest_rank")"));
    EXPECT_THAT(lines[1], ContainsRegex(R"("in_place":false,.*"path":"shared memory \+ sockets")"));
    EXPECT_THAT(lines[2], HasSubstr(R"("validation":"fail")"));
    EXPECT_THAT(lines[2], Not(HasSubstr("busbw")));
    EXPECT_THAT(lines[5], HasSubstr("at size 1024 (float, in place) on rank 1: it is wrong"));
}

TEST(PerfReport, AllowsATenthBelowTheLeastBandwidth) {
    Scene fast{"", {.min_busbw_gbps = 0.277}};
    Scene slow{"", {.min_busbw_gbps = 0.278}};
    EXPECT_THAT(fast.play(), ContainsRegex("bandwidth +: [0-9.]+ OK\n# Plateau: not shown"));
    EXPECT_THAT(slow.play(), ContainsRegex("bandwidth +: [0-9.]+ FAILED\n"));
    EXPECT_EQ(std::pair(fast.passed, slow.passed), std::pair(true, false));
}

TEST(PerfJson, KeepsOldFilesAndFinishedRows) {
    TempFolder folder;
    const std::string path = folder.write("out.JSON", "old");
    EXPECT_THAT(Scene{"-b 4000 -e 4000 -c 0 -n 4 -I 1 -J " + path}.play(),
                HasSubstr("JSON output to " + path + ".0\n"));
    Scene{.options = "-b 4000 -e 4000 -J " + path, .finishes = false}.play();
    EXPECT_EQ(read_file(path), "old");
    const std::string json = read_file(path + ".0");
    EXPECT_THAT(json,
                HasSubstr(R"("parallel_init":"false","devices":[{"rank":0,"group":0,"pid":3907,"hostname":"node1")"));
    EXPECT_THAT(json,
                HasSubstr(R"("root":"    -1","out_of_place":{"time":10.0,"alg_bw":0.4,"bus_bw":0.2,"nwrong":null})"));
    EXPECT_THAT(json, HasSubstr(R"("p50_us":60.0,"p95_us":135.0)"));
    EXPECT_THAT(json, HasSubstr(R"("per_process_max_times_us":[[45.0,5.0,5.0,20.0],[135.0,15.0,15.0,60.0]])"));
    EXPECT_THAT(json,
                ContainsRegex(
                    "\n],\"out_of_bounds\":.*\"okay\":\"unchecked\"},\"errors\":\\[\"\"],\"end_time\":\"[^\"]*\"}\n$"));
    EXPECT_THAT(read_file(path + ".1"), EndsWith("\"experiment_name\":\"\"}\n]}\n"));
}

TEST(Plateaus, AreTheLevelEndOfACurve) {
    const Plateau level = plateau_of({{1, 10}, {2, 102}, {4, 60}, {8, 85}, {16, 91}, {32, 90}});
    EXPECT_EQ(std::tuple(level.is_reached(), level.bandwidth, level.first_bytes), std::tuple(true, 90, 8));
    EXPECT_FALSE(plateau_of({{1, 10}, {2, 20}, {4, 40}}).is_reached());
    EXPECT_FALSE(plateau_of({{30, 40}, {31, 40}, {32, 40}}).is_reached());
}

TEST(NcclPaths, AreReadFromConnectionsOnly) {
    const std::string channel = "Channel 00/0 : 0[0] -> 1[1] ";
    for (const auto& [message, transport] : std::map<std::string, std::string>{
             {channel + "via P2P/CUMEM/read", "NVLink or P2P"},
             {"NVLS comm 0x55 headRank 0 nHeads 8", "NVLink or P2P"},
             {channel + "via SHM/direct/direct", "shared memory"},
             {channel + "[send] via NET/Socket/0/Shared", "sockets"},
             {channel + "[send] via NET/IBext_v8/3(1)/GDRDMA(PCI)", "RDMA with GPUDirect (IBext_v8)"},
             {channel + "[receive] via NET/IB/0", "RDMA without GPUDirect (IB)"},
             {channel + "[send] via NET/AWS Libfabric/2/GDRDMA", "RDMA with GPUDirect (AWS Libfabric)"},
             {channel + "[send] via NET/Libfabric/2", "a network plugin without GPUDirect (Libfabric)"},
             {channel + "via NET/", ""},
             {"NVLS multicast support is available on dev 0", ""},
             {"NET/IB : Using [0]mlx5_0:1/IB; OOB via NET/IB/0", ""}}) {
        EXPECT_EQ(transport_in("node1:7:8 [0] NCCL INFO " + message), transport) << message;
    }
    EXPECT_EQ(path_text({}), "unknown");
}

TEST(NcclLogs, ReachTheUserAsAsked) {
    const std::string info = "n:7:8 [0] NCCL INFO Connected all rings";
    const std::string version = "n:7:8 [0] NCCL INFO NCCL version 2.28.3+cuda13.0";
    const std::string warning = "n:7:8 [0] init.cc:1 NCCL WARN no";
    const auto shown = [&](const char* name) {
        const NcclDebugLevel level(name);
        return concat(level.wanted_part(info), '|', level.wanted_part(version), '|', level.wanted_part(warning));
    };
    EXPECT_EQ(shown(""), "||");
    EXPECT_EQ(shown("VERSION"), "|NCCL version 2.28.3+cuda13.0|");
    EXPECT_EQ(shown("warn"), "|NCCL version 2.28.3+cuda13.0|" + warning);
    EXPECT_EQ(shown("INFO"), concat(info, '|', version, '|', warning));
    EXPECT_TRUE(logs_all_connections("") && logs_all_connections("net,init") && logs_all_connections("^COLL"));
    EXPECT_FALSE(logs_all_connections("NET") || logs_all_connections("^INIT"));
    EXPECT_EQ(nccl_log_path("log.%h.%p.%%p.%x%", "node1", 7), "log.node1.7.%p.%x%");
}

TEST(WrongElements, AreCountedOverAllBlocks) {
    std::mt19937 random(6);
    for (int i = 0; i < 60; ++i) {
        const auto type = static_cast<DataType>(i % 12);
        const std::uint64_t count = 1 + random() % 9000;
        const Buffer buffer(host_memory(), 2 * count * size_of(type));
        Validator validator;
        for (const int source : {0, 1}) {
            const std::uint64_t offset = static_cast<std::uint64_t>(source) * count * size_of(type);
            validator.add_output(buffer.start(), offset, count * size_of(type), {.type = type, .source = source});
            validator.add_input(buffer.start(), offset, count * size_of(type), {.type = type, .source = source});
        }
        validator.prepare(1);
        const std::set<std::uint64_t> spoiled{random() % (2 * count), random() % (2 * count), random() % (2 * count)};
        for (const std::uint64_t element : spoiled) {
            buffer.start().data[element * size_of(type) + random() % size_of(type)] ^= std::byte{4};
        }
        const Mismatch mismatch = validator.verify(1).value();
        EXPECT_EQ(mismatch.wrong_elements, spoiled.size());
        EXPECT_EQ(mismatch.elements.at(0).offset, *spoiled.begin() * size_of(type));
    }
    EXPECT_EQ(element_text(DataType::float16, element_of(DataType::float16, 2).data()), "0x4000");
}

}  // namespace
}  // namespace fabmark::perf
