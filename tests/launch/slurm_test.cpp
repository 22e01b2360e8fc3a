// Under a real Slurm of one node.

#include "tests/support/errors.hpp"

namespace fabmark::testing {
namespace {

using ::testing::ElementsAre;

class Slurm : public ::testing::Test {
  protected:
    void SetUp() override {
        static const bool is_missing = in_cluster("true").status == 77;
        if (is_missing) {
            GTEST_SKIP() << "needs slurm-wlm, munge, and the right to make namespaces";
        }
    }

    static Outcome in_cluster(const std::string& script) {
        return run({source_folder() / "tests/support/slurm", "sh", "-c", script});
    }

    static Outcome srun(const std::string& arguments) {
        return in_cluster(concat("srun --mpi=", launcher_is_mpich() ? "pmi2 " : "pmix ", arguments));
    }
};

TEST_F(Slurm, StartsAProgramAndGivesEachTaskItsLocalRank) {
    EXPECT_THAT(srun("-n 2 osu_allreduce -m 8 -i 5 -c").sizes(), ElementsAre("4", "8"));
    EXPECT_THAT(words_of(srun("-n 3 get_local_rank printenv LOCAL_RANK").out),
                ::testing::UnorderedElementsAre("0", "1", "2"));
    expect_refusal(srun("-n 2 osu_latency -m abc"), {"-m 'abc'"});
}

TEST_F(Slurm, WithoutTheRightPluginIsNamed) {
    if (!launcher_is_mpich()) {
        GTEST_SKIP() << "Open MPI refuses by itself, inside MPI_Init";
    }
    expect_refusal(in_cluster("srun -n 4 osu_allreduce"), {"srun started 4 tasks", "world of 1", "srun --mpi="});
}

TEST_F(Slurm, AStoppedOrKilledRankEndsTheJob) {
    for (const std::string kind : {"stop", "kill"}) {
        const Outcome outcome = srun(concat("-n 2 env ", preload("intercept"), " FAULT=kind=", kind,
                                            ",rank=1,min_bytes=4 osu_latency --watchdog ", kind == "stop" ? 1 : 300));
        EXPECT_NE(outcome.status, 0) << outcome;
        EXPECT_THAT(outcome.sizes(), ElementsAre("1", "2")) << outcome;
        // Slurm's PMIx plugin notices a death by itself.
        if (kind == "stop" || launcher_is_mpich()) {
            EXPECT_THAT(outcome.errors(), ElementsAre(::testing::HasSubstr("rank 1 on localhost"))) << outcome;
        }
    }
}

}  // namespace
}  // namespace fabmark::testing
