// The programs as users start them.

#include <sched.h>

#include "config.h"
#include "tests/support/errors.hpp"
#include "util/memory/available.hpp"

namespace fabmark::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Outcome on(int ranks, const std::string& command, const Words& environment = {}) {
    return launch(ranks, words_of(command), environment);
}

class EveryProgram : public ::testing::TestWithParam<std::tuple<int, const char*>> {};

TEST_P(EveryProgram, InOneLaunch) {
    const Words command{build_folder() / "tests/mpi_tests", "--gtest_brief=1",
                        concat("--gtest_filter=", std::get<1>(GetParam()), ".*")};
    const Outcome outcome = launch(std::get<0>(GetParam()), command, sound_algorithms);
    EXPECT_EQ(outcome.status, 0) << outcome;
}

INSTANTIATE_TEST_SUITE_P(Ranks, EveryProgram,
                         ::testing::Combine(::testing::Values(2, 3, 4, 7),
                                            ::testing::Values("Healthy", "Faults", "Traffic", "Options")),
                         [](const auto& test) {
                             return concat(std::get<1>(test.param), "On", std::get<0>(test.param));
                         });

// Without Fabmark's own lines, and with each figure as '*'s that fill its field.
std::string layout_of(const Outcome& outcome) {
    std::string layout;
    for (std::string line : split(outcome.out, '\n')) {
        const bool is_row = !trim(line).empty() && std::isdigit(trim(line)[0]) != 0;
        for (std::size_t dot = line.find('.'); is_row && dot != std::string::npos; dot = line.find('.')) {
            const std::size_t width = std::min<std::size_t>(dot + 3, 18);
            line.replace(dot + 3 - width, width, width, '*');
        }
        layout += line.starts_with("# Fabmark") || line.starts_with("# At ") || line.starts_with("# In this run") ||
                          line.starts_with("# On ")
                      ? ""
                      : line + '\n';
    }
    return layout.substr(0, layout.size() - 1);
}

TEST(Tables, AreThoseOfOmb) {
    const std::string field(18, '*');
    const std::string rule = std::string(43, '-') + '\n';
    const std::string passed = "PASSED: All 1 combinations of ops and datatypes tested passed.\n";
    const std::vector<std::pair<const char*, std::string>> tables{
        {"osu_latency -m 1:2 -c",
         "\n# OSU MPI Latency Test v7.5.2\n# Datatype: MPI_CHAR.\n# Size       Avg Latency(us)        Validation\n1    "
         "     " +
             field + "              Pass\n2         " + field + "              Pass\n"},
        {"osu_bw -m 4:4 -D vect:4:2 --full",
         "\n# OSU MPI Bandwidth Test v7.5.2\n# Datatype: MPI_CHAR.\n# Size      Bandwidth (MB/s)     Transmit Size\n4  "
         "       " +
             field + "                 2\n"},
        {"osu_mbw_mr -m 1:1",
         "# OSU MPI Multiple Bandwidth / Message Rate Test v7.5.2\n# [ pairs: 1 ] [ window size: 64 ]\n# Datatype: "
         "MPI_CHAR.\n"
         "# Size                  MB/s        Messages/s\n1         " +
             field + field + '\n'},
        {"osu_iallreduce -m 6:6",
         "\n# OSU MPI Non-blocking Allreduce Latency Test v7.5.2\n# Overall = Coll. Init + Compute + MPI_Test + "
         "MPI_Wait\n\n"
         "# Datatype: MPI_INT.\n# Size           Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)\n4  "
         "       " +
             field + field + field + field + '\n'},
        {"osu_barrier", "\n# OSU MPI Barrier Latency Test v7.5.2\n# Avg Latency(us)\n" + std::string(17, '*') + '\n'},
        {"osu_fop_latency -c -T mpi_int",
         "# OSU MPI_Fetch_and_op latency Test v7.5.2\n# Window creation: MPI_Win_allocate\n# Synchronization: "
         "MPI_Win_flush\n"
         "# Datatype: MPI_INT.\n# Size          Latency (us)        Validation\n4         " +
             field + "            passed\n" + rule + "Atomic Data Validation results for Rank=0:\n" + passed + rule +
             rule + "Atomic Data Validation results for Rank=1:\n" + passed + rule},
        {"osu_hello -z", "# OSU MPI Hello World Test v7.5.2\nThis is a test with 2 processes\n"},
    };
    for (const auto& [command, table] : tables) {
        const Outcome outcome = on(2, command);
        EXPECT_EQ(layout_of(outcome), table) << outcome;
        EXPECT_THAT(outcome.out, ::testing::StartsWith("# " PACKAGE_STRING));
        EXPECT_EQ(outcome.status, 0);
    }
    EXPECT_THAT(on(3, "osu_init -z").out,
                ::testing::ContainsRegex("\nnprocs: 3, min: [0-9]+ ms, max: [0-9]+ ms, avg: [0-9]+ ms\n"));
}

TEST(Sizes, AreWhatWasAskedFor) {
    EXPECT_THAT(on(2, "osu_latency -m 0:4").sizes(), ElementsAre("0", "1", "2", "4"));
    EXPECT_THAT(on(2, "osu_allreduce -m 3:13").sizes(), ElementsAre("4", "12"));
    EXPECT_THAT(on(2, "osu_bcast -m 1K: --mem-limit 2K").sizes(), ElementsAre("1024", "2048"));
    EXPECT_THAT(on(2, "osu_bw -m 96K:3M -M 2M -i 1 -x 0").sizes(), ElementsAre("98304", "196608", "393216", "786432"));
    EXPECT_THAT(on(2, "osu_bibw_persistent -W 32768 -m 1:1 -i 1 -x 0").sizes(), ElementsAre("1"));
    EXPECT_THAT(on(2, "osu_latency -m 1:1 -i 1100000 -z").sizes(), ElementsAre("1"));
}

TEST(Sizes, Pass2GiB) {
    if (available_host_bytes() < 5ULL << 30) {
        GTEST_SKIP() << "needs 5 GiB of free memory";
    }
    for (const std::string program : {"osu_bcast", "osu_bw -W 1", "osu_put_latency -w create"}) {
        const Outcome outcome = on(2, program + " -m 2147483651:2147483651 -i 1 -x 0 -c");
        EXPECT_EQ(outcome.status, 0) << outcome;
        EXPECT_THAT(outcome.sizes(), ElementsAre("2147483651"));
    }
}

TEST(BadInput, GivesOneMessageAndNoTable) {
    TempFolder folder;
    expect_refusal(on(2, "osu_latency -m abc"), {"-m 'abc'"});
    expect_refusal(run({"osu_latency", "--iteratons", "5"}), {"did you mean --iterations"});
    expect_refusal(on(2, "osu_init --colour"), {"'--colour'"});
    expect_refusal(on(3, "osu_latency"), {"This test requires exactly two processes"});
    expect_refusal(on(1, "osu_allreduce"), {"This test requires at least two processes"});
    expect_refusal(on(3, "osu_multi_lat"), {"even number"});
    expect_refusal(on(2, "osu_mbw_mr -p 2"), {"needs 4 ranks"});
    expect_refusal(on(2, "osu_neighbor_alltoall"), {"3 or more"});
    expect_refusal(on(2, "osu_bw_fan_in"), {"at least two nodes"});
    expect_refusal(on(2, "osu_reduce -k fixed:2"), {"root is rank 2"});
    expect_refusal(on(2, "osu_allreduce -m 2"), {"raise -m"});
    expect_refusal(on(2, "osu_put_bibw -s flush"), {"pscw"});
    expect_refusal(on(2, "osu_cas_latency -T all"), {"only integers"});
    expect_refusal(on(2, "osu_latency -m 1T:1T"), {"4398046511104 bytes are needed by 2 ranks", "are free"});
    expect_refusal(on(2, "osu_latency -m 64 -D indx:" + folder.write("index", "0,1\n64,1\n")), {"index', line 2"});
    expect_refusal(on(2, "osu_latency -clog:" + folder.path()), {"it exists"});
#if !defined(HAVE_OPENACC) && !defined(HAVE_SYCL) || defined(HAVE_CUDA) || defined(HAVE_ROCM)
    expect_refusal(on(2, "osu_latency D D", {"CUDA_VISIBLE_DEVICES=-1"}), {"GPU"});
#endif
}

TEST(BadInput, AProgramThatTheLibraryCannotSupportSaysWhatItNeeds) {
#ifdef HAVE_MPI_PARTITIONED
    EXPECT_THAT(on(2, "osu_partitioned_latency -m 1:20 -q 3").sizes(), ElementsAre("3", "6", "15"));
#else
    expect_refusal(on(2, "osu_partitioned_latency"), {"MPI_Psend_init"});
#endif
}

TEST(Sessions, ReplaceMpiInit) {
#ifdef HAVE_MPI_SESSIONS
    for (const char* command :
         {"osu_allreduce -I -m 8", "osu_latency_mt -I -m 1 -i 2 -t 1:1", "osu_put_latency -I -m 1", "osu_init -I"}) {
        const Outcome outcome = on(2, concat(command, " --watchdog 20"), {preload("intercept"), "FAULT=kind=no_start"});
        EXPECT_EQ(outcome.status, 0) << outcome;
    }
#else
    expect_refusal(on(2, "osu_allreduce -I"), {"sessions"});
#endif
}

TEST(Help, NeedsNoLauncherAndIsPrintedOnceUnderOne) {
    EXPECT_THAT(run({"osu_bw", "-h"}).out, ::testing::StartsWith("Usage: osu_bw [options]"));
    EXPECT_EQ(run({"osu_bw", "-h"}, {"SLURM_STEP_NUM_TASKS=4"}).status, 0);
    EXPECT_EQ(on(2, "osu_bw_p -v").out, "# OSU MPI Bandwidth Persistent Test v7.5.2\n# " PACKAGE_STRING "\n");
}

TEST(HostOnly, MovesDeviceBuffersToTheHostAndSaysSo) {
    const Outcome outcome = on(2, "osu_latency -m 8 -x 10 -i 1000 -c -d cuda D D", {"FABMARK_HOST_ONLY=1"});
    EXPECT_THAT(outcome.out, ::testing::ContainsRegex("# FABMARK_HOST_ONLY.*\n8 .*Pass\n")) << outcome;
    EXPECT_THAT(outcome.out, Not(HasSubstr("CUDA")));
}

TEST(Launchers, ThatDoNotMatchTheLibraryAreNamed) {
    for (const char* program : {"osu_allreduce", "osu_hello"}) {
        expect_refusal(run({program}, {"SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=0"}),
                       {"started 4 tasks", "world of 1", "srun --mpi="});
    }
}

TEST(Launchers, ThatPutTwoRanksOnOneCoreDrawARemark) {
    const Outcome outcome = on(2, concat("taskset -c ", sched_getcpu(), " osu_latency -m 1 -i 2 -x 0"));
    EXPECT_THAT(outcome.out, HasSubstr("ranks 0-1 have fewer cores than ranks")) << outcome;
    const Outcome threads = on(2, concat("taskset -c ", sched_getcpu(), " osu_latency_mt -m 1 -i 2 -x 0"));
    EXPECT_THAT(threads.out, HasSubstr("3 threads have 1 core: the figures measure that sharing")) << threads;
}

TEST(GetLocalRank, TakesTheFirstVariableThatIsSetAndKeepsQuoting) {
    const Words show{"get_local_rank", "sh", "-c", R"(printf '%s|' "$LOCAL_RANK" "$@")", "sh", "a  b", "", "*"};
    const Words names{"LOCAL_RANK",
                      "SLURM_PROCID",
                      "SLURM_LOCALID",
                      "JSM_NAMESPACE_LOCAL_RANK",
                      "FLUX_TASK_LOCAL_ID",
                      "PALS_LOCAL_RANKID",
                      "MPI_LOCALRANKID",
                      "OMPI_COMM_WORLD_LOCAL_RANK",
                      "MVP_COMM_WORLD_LOCAL_RANK",
                      "MV2_COMM_WORLD_LOCAL_RANK"};
    Words environment;
    for (const std::string& name : names) {
        environment.push_back(name + '=');
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        environment[i] += std::to_string(i);
        EXPECT_EQ(run(show, environment).out, concat(i, "|a  b||*|"));
    }
    const Words printed = words_of(on(2, "get_local_rank printenv LOCAL_RANK").out);
    EXPECT_THAT(printed, ::testing::UnorderedElementsAre("0", "1"));
    EXPECT_EQ(run({"get_local_rank", "no-such-command"}).status, 127);
}

}  // namespace
}  // namespace fabmark::testing
