// Every NCCL program and mode, as users launch them.

#include "tests/xccl/gpu.hpp"
#include "util/pattern/perf_programs.hpp"
#include "xccl/perf/status.hpp"

namespace fabmark::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Value;

// Three sizes, for NCCL's three protocols; none divides evenly.
const std::string quick = " -b 1000 -e 3M -f 53 -n 1 -w 0";

TEST(PerfNames, AllAnswerUnderBothNames) {
    for (const perf::Program& program : perf::programs()) {
        for (const std::string& name : {concat(program.name, "_perf"), concat(program.name, "_perf_mpi")}) {
            const Outcome outcome = run({name, "-h"});
            EXPECT_EQ(outcome.status, 0) << outcome;
            EXPECT_TRUE(outcome.out.starts_with("USAGE: " + name + ' ')) << outcome;
        }
    }
    EXPECT_THAT(run({"osu_xccl_comm", "-h"}).out, HasSubstr("--steps"));
}

// A case is the ranks, the command, and the rows where they are not 3.
class PerfRuns : public Nccl, public ::testing::WithParamInterface<std::tuple<int, std::string, int>> {};

TEST_P(PerfRuns, PassTheirChecks) {
    const auto& [ranks, command, rows] = GetParam();
    const std::size_t name_end = command.find(' ');
    const Outcome outcome = on_nodes(
        ranks, command.substr(0, name_end) + quick + (name_end == std::string::npos ? "" : command.substr(name_end)));
    if (outcome.status == 255 && outcome.err.find("needs NCCL 2.") != std::string::npos) {
        GTEST_SKIP() << outcome.err;
    }
    expect_clean_table(outcome, static_cast<std::size_t>(rows));
    EXPECT_THAT(outcome.out, HasSubstr("# Path: sockets.\n")) << outcome;
}

std::vector<PerfRuns::ParamType> every_program() {
    std::vector<PerfRuns::ParamType> cases;
    for (const perf::Program& program : perf::programs()) {
        cases.emplace_back(2, concat(program.name, "_perf"), 3);
        cases.emplace_back(4, concat(program.name, "_perf_mpi -r 3"), 3);
        if (program.kind != perf::Kind::hypercube && program.kind != perf::Kind::bisection) {
            cases.emplace_back(3, concat(program.name, "_perf -r 1 -d half -u 1"), 3);
        }
    }
    return cases;
}

INSTANTIATE_TEST_SUITE_P(Programs, PerfRuns, ::testing::ValuesIn(every_program()));

INSTANTIATE_TEST_SUITE_P(Modes, PerfRuns,
                         ::testing::ValuesIn(std::vector<PerfRuns::ParamType>{
                             {2, "all_reduce_perf -m 3 -z 1 -c 2", 3},
                             {2, "all_gather_perf -z 2 -y 1 -p 1 -a 3 -C 1 -N 2", 6},
                             {2, "all_reduce_perf -G 2 -n 2 -m 2 -o mulsum", 3},
                             {4, "hypercube_perf -G 1 -m 2", 3},
                             {2, "all_reduce_perf -R 1 --traffic_class 1", 3},
                             {2, "all_gather_perf -R 2 -x 2", 3},
                             {2, "alltoall_perf -R 2 -x 1 --nonblocking 1", 3},
                             {2, "all_reduce_perf --nonblocking 1 --communicators 2 -G 1", 3},
                             {2, "sendrecv_perf --communicators 2 --group_streams 2 -m 2", 3},
                             {2, "reduce_scatter_perf --group_streams 3 -G 2 --cuda_malloc 1", 3},
                             {3, "gather_perf --send_recv 1 -r all", 9},
                             {3, "scatter_perf --send_recv 1 -r 2", 3},
                             {3, "alltoall_perf --send_recv 1 -b 0 -e 64 -f 4", 4},
                             {3, "reduce_perf -b 1000 -e 1000 -r -1 -o avg", 3},
                             {4, "neighbor_exchange_perf --grid 2x2", 3},
                         }));

class EveryReduction : public Nccl, public ::testing::WithParamInterface<int> {};

TEST_P(EveryReduction, IsExactInEveryType) {
    const Outcome outcome = on_nodes(GetParam(), "all_reduce_perf -b 100000 -e 100000 -n 1 -w 0 -d all -o all");
    const bool has_float8 = outcome.out.find("f8e4m3") != std::string::npos;
    expect_clean_table(outcome, has_float8 ? 72 : 60);
}

INSTANTIATE_TEST_SUITE_P(Ranks, EveryReduction, ::testing::Values(2, 3, 4));

// These need several GPUs, or an NCCL that puts several ranks on one.
class OneProcess : public Nccl, public ::testing::WithParamInterface<const char*> {};

TEST_P(OneProcess, PassesItsChecks) {
    if (!can_hold(4)) {
        GTEST_SKIP() << "one process cannot hold 4 ranks here";
    }
    const Outcome outcome = in_one_process(GetParam() + quick);
    const auto status = static_cast<perf::Status>(outcome.status);
    const bool is_refused =
        outcome.rows().empty() && (status == perf::Status::unsuitable_gpus ||
                                   status == perf::Status::version_mismatch || status == perf::Status::usage);
    // Multimem needs an NVLink switch, the network kernels an RDMA NIC, and all kernels the NCCL that they were built
    // with. "symmetric memory" is in NCCL's own reason.
    if (is_refused && Value(outcome.command, ContainsRegex(" -[DR] ")) &&
        Value(
            outcome.err,
            ContainsRegex("-D [34] cannot run on these|needs NCCL 2|rebuild Fabmark|symmetric memory|reaches only"))) {
        GTEST_SKIP() << outcome.err;
    }
    expect_clean_table(outcome, 3);
}

INSTANTIATE_TEST_SUITE_P(Groups, OneProcess,
                         ::testing::Values("all_reduce_perf -g 2", "all_gather_perf -t 2 -g 2",
                                           "reduce_scatter_perf -t 2 -p 1 -z 1", "hypercube_perf -g 4 -m 2",
                                           "alltoall_perf -g 2 -G 2", "sendrecv_perf -t 2 --nonblocking 1",
                                           "all_gather_perf -g 2 -R 2 -x 2", "all_reduce_perf -g 2 -R 2 -D 1",
                                           "all_reduce_perf -g 3 -R 2 -D 2 -d bfloat16",
                                           "all_reduce_perf -t 2 -R 2 -D 2 -u 1 -d int64",
                                           "all_reduce_perf -g 2 -R 2 -D 3", "all_reduce_perf -g 2 -R 2 -D 4",
                                           "alltoall_perf -g 3 -R 2 -D 1", "alltoall_perf -g 2 -R 2 -D 2 -G 2",
                                           "alltoall_perf -g 2 -R 2 -D 3", "alltoall_perf -g 2 -R 2 -D 4"));

TEST_F(Nccl, ThePathInsideANodeIsNamed) {
    if (!can_hold(2)) {
        GTEST_SKIP() << "one process cannot hold 2 ranks here";
    }
    const std::string command = "all_reduce_perf -g 2 -b 1M -e 1M";
    EXPECT_THAT(in_one_process(command).out, ContainsRegex("# Path: (NVLink or P2P|shared memory)\\."));
    // Two ranks on one GPU stay on P2P whatever they are told.
    if (accelerator_count() > 1) {
        EXPECT_THAT(in_one_process(command, {"NCCL_P2P_DISABLE=1"}).out, HasSubstr("# Path: shared memory."));
    }
}

TEST_F(Nccl, OneRankRunsAloneAndSaysThatNothingWasCommunicated) {
    const Outcome outcome = run(words_of("all_gather_perf -b 0 -e 1M -f 512 -M 1"));
    expect_clean_table(outcome, 4);
    EXPECT_THAT(outcome.sizes(), ElementsAre("0", "0", "2048", "1048576"));
    EXPECT_THAT(outcome.out, ContainsRegex("nothing was communicated.*# Path: none.*# GPU memory usage")) << outcome;
}

TEST_F(Nccl, GroupsOfASplitRunAtOnce) {
    const Outcome outcome = on_nodes(4, "all_gather_perf -b 4K -e 4K -n 1", {"NCCL_TESTS_SPLIT=MOD 2"});
    expect_clean_table(outcome, 1);
    EXPECT_EQ(outcome.rows().at(0).at(1), "512");
    EXPECT_THAT(outcome.out, ContainsRegex("Rank  2 Group  0 .*Rank  3 Group  1 "));
}

TEST_F(Nccl, AMatrixSaysWhatEachRankSends) {
    TempFolder folder;
    const Outcome outcome = on_nodes(3, "alltoallv_perf -b 1M -e 1M -n 1",
                                     {"ALLTOALLV_MATRIX_FILE=" + folder.write("m", "0 4096 100\n0 0 0\n65536 32 16\n"),
                                      "NCCL_TESTS_ALLTOALLV_PRINT_SUMMARY=1"});
    expect_clean_table(outcome, 1);
    EXPECT_THAT(outcome.sizes(), ElementsAre("65584"));
    EXPECT_THAT(outcome.out, HasSubstr("# rank 1 sends 0 bytes and receives 4128\n"));
}

TEST_F(Nccl, FilesHoldTheRowsAndNoSecret) {
    const TempFolder folder;
    const Outcome outcome = on_nodes(2,
                                     concat("broadcast_perf_mpi -b 1M -e 1M -n 3 -I 1 -K 1 -z 3 -S 1 -J ",
                                            folder.path("a.json"), " --results ", folder.path("r")),
                                     {"API_TOKEN=hunter2", "NCCL_DEBUG=WARN"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.rows().at(0).size(), 23U) << outcome;
    const std::string json = read_file(folder.path("a.json"));
    const std::string results = read_file(folder.path("r"));
    EXPECT_THAT(json, ContainsRegex("NCCL_DEBUG=WARN.*per_process_max_times_us.*end_time"));
    EXPECT_THAT(results,
                ContainsRegex(R"("benchmark":"broadcast_perf".*"validation":"pass".*"path":"sockets".*"status":"ok")"));
    EXPECT_THAT(json + results + outcome.out, Not(ContainsRegex("hunter2|/proc/self|NCCL INFO")));
}

TEST_F(Nccl, TheUsersOwnLogStillComes) {
    const Outcome outcome = on_nodes(2, "sendrecv_perf -b 8 -e 8 -n 1", {"NCCL_DEBUG=INFO"});
    EXPECT_THAT(outcome.out, HasSubstr("via NET/Socket")) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("# Path: sockets.")) << outcome;
}

class OsuRuns : public Nccl, public ::testing::WithParamInterface<std::tuple<int, std::string>> {};

TEST_P(OsuRuns, PassTheirChecks) {
    const auto& [ranks, name] = GetParam();
    const Outcome outcome = on_nodes(ranks, concat("osu_xccl_", name, " -m 65536:131072 -i 2 -x 1 -c"));
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.sizes(), ElementsAre("65536", "131072")) << outcome;
    for (const Words& row : outcome.rows()) {
        EXPECT_EQ(row.back(), "Pass") << outcome;
    }
}

INSTANTIATE_TEST_SUITE_P(Pairs, OsuRuns,
                         ::testing::Combine(::testing::Values(2),
                                            ::testing::Values("latency", "bw -W 4", "bibw -W 4")));
INSTANTIATE_TEST_SUITE_P(Collectives, OsuRuns,
                         ::testing::Combine(::testing::Values(2, 3, 4),
                                            ::testing::Values("allgather", "allreduce", "alltoall", "bcast", "reduce",
                                                              "reduce_scatter")));

class Lives : public Nccl, public ::testing::WithParamInterface<int> {};

TEST_P(Lives, HaveEveryStepTimed) {
    const Outcome outcome = on_nodes(GetParam(), "osu_xccl_comm -i 1 -x 0");
    ASSERT_EQ(outcome.status, 0) << outcome;
    for (const std::string step : {"init", "first_collective", "split", "shrink", "finalize", "destroy", "init_config",
                                   "abort", "init_scalable", "recovery"}) {
        EXPECT_THAT(outcome.out, ContainsRegex(concat("\n(", step, "( +[0-9]+\\.[0-9]{2}){3} +1\n|# ", step,
                                                      " is left out: .* needs NCCL)")));
    }
}

INSTANTIATE_TEST_SUITE_P(Ranks, Lives, ::testing::Values(2, 3, 4));

TEST_F(Nccl, ARefusedKernelLeavesNoGroupOpenAndLowBandwidthIsNoWrongData) {
    TempFolder folder;
    const std::string scenario =
        folder.write("s.toml",
                     "[[test]]\nname = 'all_reduce_perf'\noptions = { local_register = 2, device_implementation = 1 }\n"
                     "[[test]]\nname = 'all_reduce_perf'\n");
    const Outcome outcome = on_nodes(2, concat("fabmark run -m 1K:1K -i 2 --results ", folder.path("r"), ' ', scenario),
                                     {"NCCL_TESTS_MIN_BW=100000"});
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("FAILED: less bandwidth")) << outcome;
    EXPECT_THAT(read_file(folder.path("r")),
                ::testing::AllOf(HasSubstr(R"("validation":"pass")"), ::testing::Not(HasSubstr(R"("fail")"))));
}

}  // namespace
}  // namespace fabmark::testing
