// The MPI programs on device and managed buffers. Ranks may share one GPU.

#include "tests/support/errors.hpp"
#include "util/memory/accelerator.hpp"

namespace fabmark::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Gpu : public ::testing::Test {
  protected:
    void SetUp() override {
        if (const std::string reason = error_of(accelerator_count); !reason.empty()) {
            GTEST_SKIP() << reason;
        }
        if (accelerator_name() != "cuda") {
            GTEST_SKIP() << "this build has no CUDA";
        }
    }

    // Not from a program's own message, which any crash on a device address draws.
    static bool library_is_gpu_aware() {
        static const Outcome probe = launch(2, {build_folder() / "tests/mpi_tests", "--send-device-memory"});
        EXPECT_THAT(probe.out, HasSubstr("ready to send")) << probe;
        return probe.status == 0;
    }
};

class GpuAwareMpi : public Gpu, public ::testing::WithParamInterface<const char*> {
  protected:
    void SetUp() override {
        Gpu::SetUp();
        if (!IsSkipped() && !library_is_gpu_aware()) {
            GTEST_SKIP() << "the MPI library is not GPU-aware";
        }
    }
};

TEST_F(Gpu, ALibraryThatIsNotGpuAwareIsNamed) {
    if (library_is_gpu_aware()) {
        GTEST_SKIP() << "the MPI library is GPU-aware";
    }
    expect_refusal(launch(2, words_of("osu_latency -m 1 -i 1 -x 0 D D")), {"not GPU-aware", "osu_xccl_"});
    expect_refusal(launch(2, words_of("osu_bw -m 4M:4M H D")), {"not GPU-aware"});
    expect_refusal(launch(3, words_of("osu_allreduce -d cuda")), {"not GPU-aware"});
}

TEST_F(Gpu, ASizeBeyondItsMemoryIsRefused) {
    expect_refusal(launch(2, words_of("osu_latency -m 1T:1T M M")), {"bytes are needed", "are free"});
}

TEST_F(Gpu, TheBusyLoopCanRunOnIt) {
    for (const std::string target : {"gpu", "both"}) {
        const Outcome outcome = launch(2, words_of("osu_iallreduce -m 1M:1M -i 5 -c -a 4K -t 2 -r " + target));
        ASSERT_EQ(outcome.status, 0) << outcome;
        EXPECT_GT(std::stod(outcome.rows().at(0).at(2)), 0) << outcome;
    }
}

TEST_P(GpuAwareMpi, Passes) {
    const Words words = words_of(GetParam());
    Words command(words.begin() + 1, words.end());
    command.insert(command.end(), {"-c", "-i", "2", "-x", "1"});
    const Outcome outcome = launch(std::stoi(words[0]), command);
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.out, ContainsRegex("(Pass|passed)( +[0-9]+)?\n")) << outcome;
}

INSTANTIATE_TEST_SUITE_P(
    Gpu, GpuAwareMpi,
    ::testing::Values("2 osu_latency -m 0:4M D D", "2 osu_latency -m 3:1M D H", "2 osu_latency -m 1M M M",
                      "2 osu_latency -m 1M MD MD", "2 osu_latency -m 1K -D vect:7:3 D D", "2 osu_bw -W 8 D H",
                      "2 osu_bibw_p -W 4 -m 1M D D", "2 osu_latency_mt -m 64K D D", "4 osu_mbw_mr -W 4 -m 64K H D",
                      "2 osu_allreduce -d cuda -T all", "4 osu_allreduce -d cuda -l",
                      "3 osu_alltoallw -m 3:64K -d managed", "3 osu_iallgather -m 64K -d cuda -r gpu",
                      "3 osu_bcast_persistent -m 64K -d cuda", "3 osu_neighbor_alltoall -m 64K -d cuda",
                      "2 osu_put_bw -W 4 -m 1M D D", "2 osu_get_latency -m 1M H D"));

class GpuFaults : public GpuAwareMpi {};

TEST_F(GpuFaults, AFlippedBitInDeviceMemoryIsCaught) {
    const Outcome outcome = launch(2, words_of("osu_latency -m 1000003:1000003 -i 1 -x 0 D D"),
                                   {preload("intercept"), "FAULT=kind=last_byte rank=1 on_device=1"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors(), ElementsAre(ContainsRegex("rank 1 on .* offset 1000002: "))) << outcome;
}

TEST_F(GpuFaults, RanksThatShareItDrawARemark) {
    const Outcome outcome = launch(2, words_of("osu_latency -m 1 -i 1 D D"), {"CUDA_VISIBLE_DEVICES=0"});
    EXPECT_THAT(outcome.out, HasSubstr("ranks 0-1 share GPU-")) << outcome;
}

}  // namespace
}  // namespace fabmark::testing
