// Mistakes in launching the NCCL programs, and faults injected into NCCL.

#include "tests/xccl/gpu.hpp"

namespace fabmark::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Words fault(const std::string& which) { return {preload("nccl_faults"), "NCCL_FAULT=" + which}; }

TEST(PerfMistakes, AreToldOnceWithTheirStatus) {
    expect_perf_refusal(run(words_of("all_reduce_perf --itres 5")), 255, "'--itres'");
    expect_perf_refusal(launch(2, words_of("all_reduce_perf -d flaot")), 255, "-d 'flaot'");
    expect_perf_refusal(run(words_of("reduce_perf -D 1 -R 2")), 5, "only for alltoall_perf");
    expect_perf_refusal(run({"alltoallv_perf"}, {"ALLTOALLV_MATRIX_FILE=/no/such/file"}), 1, "/no/such/file");
    expect_refusal(launch(2, words_of("osu_xccl_comm -s init,grow")), {"-s 'init,grow'"});
}

TEST(PerfMistakes, ANodeWithNoGpuIsAnError) {
    expect_perf_refusal(launch(2, words_of("all_reduce_perf -t 2"), {"CUDA_VISIBLE_DEVICES="}), 2, "no usable GPU");
    expect_refusal(launch(2, {"osu_xccl_allreduce"}, {"CUDA_VISIBLE_DEVICES="}), {"no usable GPU"});
    expect_refusal(launch(2, {"osu_xccl_comm"}, {"CUDA_VISIBLE_DEVICES="}), {"no usable GPU"});
}

TEST(PerfLaunches, ALoneSlurmTaskNeedsNoPmi) {
    const Words step{"SLURM_JOBID=1", "SLURM_NODELIST=localhost", "SLURM_STEP_ID=0", "SLURM_STEP_NUM_TASKS=1",
                     "CUDA_VISIBLE_DEVICES="};
    expect_perf_refusal(run({"all_reduce_perf"}, step), 2, "no usable GPU");
}

TEST(NcclFeatures, ThatAreLackingNameTheirVersion) {
    EXPECT_EQ(xccl::lack_of({"time travel", 21800}), "");
    EXPECT_THAT(xccl::lack_of({"time travel", 99907}), HasSubstr("time travel needs NCCL 9.99.7 or later"));
}

TEST_F(Nccl, TwoRanksOnOneGpuAreRefused) {
    expect_perf_refusal(launch(2, {"all_reduce_perf"}, {"CUDA_VISIBLE_DEVICES=0"}), 5, "ranks 0-1 on ");
    expect_refusal(launch(2, {"osu_xccl_allreduce"}, {"CUDA_VISIBLE_DEVICES=0"}), {"ranks 0-1", "would share GPU-"});
}

TEST_F(Nccl, WhatCannotRunIsRefusedBeforeAnyRow) {
    expect_perf_refusal(run(words_of("all_reduce_perf -g 2"), {"CUDA_VISIBLE_DEVICES=0"}), 5,
                        "Invalid number of GPUs: 2");
    expect_perf_refusal(run(words_of("all_reduce_perf -b 8 -e 1T -f 2")), 1, "bytes are needed");
    expect_perf_refusal(run(words_of("all_reduce_perf -J /no/such/folder/a.json")), 1, "cannot write");
    expect_perf_refusal(on_nodes(3, "hypercube_perf"), 1, "nRanks 3 is not a power of 2");
}

TEST_F(Nccl, AFlippedBitIsCountedAndPlaced) {
    const Outcome outcome = on_nodes(2, "all_reduce_perf -b 1M -e 2M -n 1", fault("1 flip"));
    EXPECT_EQ(outcome.status, 7) << outcome;
    ASSERT_EQ(outcome.rows().size(), 2U) << outcome;
    EXPECT_EQ(outcome.rows()[1][8] + outcome.rows()[1][12], "11") << outcome;
    EXPECT_THAT(outcome.out, ContainsRegex("Out of bounds values : 4 FAILED.*Test failure")) << outcome;
    EXPECT_THAT(outcome.errors("all_reduce_perf"),
                ElementsAre(ContainsRegex("size 1048576 .* rank 1 on .* offset 1048572: expected .*, actual ")));
}

TEST_F(Nccl, AFaultInPlaceIsCaught) {
    const Outcome outcome = on_nodes(2, "all_reduce_perf -b 1K -e 1K -n 1 -d half", fault("0 flip_in_place"));
    EXPECT_EQ(outcome.status, 7) << outcome;
    EXPECT_EQ(outcome.rows().at(0).at(8) + outcome.rows().at(0).at(12), "01") << outcome;
}

TEST_F(Nccl, AnExchangeIsCheckedInBothPlacements) {
    const Outcome outcome = on_nodes(2, "sendrecv_perf -b 1K -e 1K -n 1", fault("1 flip"));
    EXPECT_EQ(outcome.rows().at(0).at(8) + outcome.rows().at(0).at(12), "11") << outcome;
}

TEST_F(Nccl, AnOperationThatNeverRanIsWrongInEveryElement) {
    const Outcome outcome = on_nodes(2, "all_reduce_perf -b 400000 -e 400000 -n 1", fault("0 skip"));
    EXPECT_EQ(outcome.status, 7) << outcome;
    EXPECT_EQ(outcome.rows().at(0).at(8), "200000") << outcome;
}

TEST_F(Nccl, TheOsuProgramsCatchAFlippedBit) {
    for (const std::string name : {"allreduce -m 4K:4K", "latency -m 4K:4K", "comm -s init"}) {
        const TempFolder folder;
        const Outcome outcome =
            on_nodes(2, concat("osu_xccl_", name, " -i 1 -x 0 --results ", folder.path("r")), fault("1 flip"));
        EXPECT_THAT(read_file(folder.path("r")), HasSubstr(R"("status":"fail")"));
        EXPECT_EQ(outcome.status, 1) << outcome;
        EXPECT_THAT(outcome.errors(), ElementsAre(ContainsRegex("wrong result .*rank 1 .* offset 409[25]"))) << outcome;
    }
}

TEST_F(Nccl, TooLittleBandwidthFails) {
    const Outcome outcome = on_nodes(2, "all_reduce_perf -b 8 -e 8 -n 1", {"NCCL_TESTS_MIN_BW=1000"});
    EXPECT_EQ(outcome.status, 7) << outcome;
    EXPECT_THAT(outcome.out, ContainsRegex("Avg bus bandwidth +: [^ ]+ FAILED.*Test failure")) << outcome;
    EXPECT_EQ(run({"broadcast_perf"}, {"NCCL_TESTS_MIN_BW=0.001"}).status, 7);
}

// The fault comes in the third size.
const std::string long_sweep = "all_reduce_perf -b 8 -e 1M -f 2 -n 2 -w 0";

TEST_F(Nccl, AKilledRankEndsTheJobAndItsRowsAreKept) {
    const Outcome outcome = on_nodes(2, long_sweep, fault("1 kill"));
    EXPECT_NE(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.sizes(), ElementsAre("8", "16")) << outcome;
}

// As under srun, which by default lets the other ranks go on.
TEST_F(Nccl, AKilledRankIsNoticedWithoutTheLauncher) {
    TempFolder folder;
    const std::string lingering =
        folder.write("lingering", R"("$@"; status=$?; [ $status = 137 ] && sleep 60; exit $status)");
    const Outcome outcome = on_nodes(2, concat("sh ", lingering, ' ', long_sweep), fault("1 kill"));
    EXPECT_NE(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.out, ContainsRegex("Test NCCL failure .*rank 0 on .* 32 bytes.*Test failure")) << outcome;
}

TEST_F(Nccl, AnAsynchronousErrorEndsTheJob) {
    const Outcome perf = on_nodes(2, long_sweep, fault("1 error"));
    EXPECT_EQ(perf.status, 3) << perf;
    EXPECT_THAT(perf.out, ContainsRegex("Test NCCL failure .*rank 1 on .* 32 bytes.*Test failure")) << perf;
    const Outcome osu = on_nodes(2, "osu_xccl_allreduce -m 8:8 -i 50", fault("1 error"));
    EXPECT_EQ(osu.status, 1) << osu;
    EXPECT_THAT(osu.err, HasSubstr("an NCCL operation failed")) << osu;
}

TEST_F(Nccl, AStoppedRankMeetsTheTimeout) {
    const Outcome outcome = on_nodes(2, long_sweep + " -T 5", fault("1 stop"));
    EXPECT_EQ(outcome.status, 4) << outcome;
    EXPECT_THAT(outcome.out, ContainsRegex("Test timeout .*Test failure")) << outcome;
}

TEST_F(Nccl, AStoppedRankMeetsTheWatchdog) {
    const Outcome outcome = on_nodes(2, long_sweep + " --watchdog 8", fault("1 stop"));
    EXPECT_NE(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.err, ContainsRegex("no progress .* 32 bytes.*[Rr]ank 1")) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("Test failure")) << outcome;
}

}  // namespace
}  // namespace fabmark::testing
