// How a job ends, and what it keeps, when something goes wrong.

#include "tests/support/errors.hpp"

namespace fabmark::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

Outcome with_fault(const std::string& fault, const std::string& command, int ranks = 2) {
    return launch(ranks, words_of(command), {preload("intercept"), "FAULT=" + fault});
}

Words lines_of(const std::string& path) {
    Words lines = split(read_file(path), '\n');
    lines.pop_back();
    return lines;
}

TEST(WrongData, EndsTheJobAndNamesRankSizeOffsetAndValues) {
    const TempFolder folder;
    const Outcome outcome =
        with_fault("kind=last_byte rank=1 min_bytes=16", "osu_bibw -T mpi_int --results " + folder.path("r"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.sizes(), ElementsAre("4", "8"));
    EXPECT_THAT(outcome.out, HasSubstr("DATA VALIDATION ERROR: osu_bibw exited with status 1 on message size 16.\n"));
    EXPECT_THAT(
        outcome.errors(),
        ElementsAre(ContainsRegex("rank 1 on .* at size 16: .* offset 12: expected -?[0-9]+, actual -?[0-9]+$")));
    const Words lines = lines_of(folder.path("r"));
    ASSERT_EQ(lines.size(), 5U);
    EXPECT_THAT(lines[3], AllOf(HasSubstr(R"("validation":"fail")"), Not(HasSubstr("bandwidth"))));
    EXPECT_THAT(lines[4], HasSubstr(R"("status":"fail")"));
}

TEST(WrongData, IsMarkedAndLoggedWithTheFlag) {
    const TempFolder folder;
    const Outcome outcome = with_fault("kind=last_byte rank=1", "osu_allreduce -m 8:16 -clog:" + folder.path("logs"));
    EXPECT_THAT(outcome.rows(), ElementsAre(ElementsAre("8", ::testing::_, "Fail")));
    EXPECT_THAT(lines_of(folder.path("logs/log-1.log")),
                ElementsAre("Size: 8, Iteration:0, Datatype: MPI_INT", "Position            Expected            Actual",
                            StartsWith("1   ")));
    EXPECT_FALSE(std::filesystem::exists(folder.path("logs/log-0.log")));
}

TEST(Delays, OfOneRankShowInTheTailAndNameIt) {
    const Outcome outcome = with_fault("kind=delay rank=1 seconds=0.05", "osu_allreduce -m 8:8 -i 10 -x 1 -z 50");
    EXPECT_GE(std::stod(outcome.rows().at(0).at(2)), 50000) << outcome;
    EXPECT_THAT(outcome.out, ContainsRegex("\n# At 8 bytes, rank 1 on .* was slow"));
}

TEST(Delays, OfOneRankAreNamedInABarrierToo) {
    const Outcome outcome = with_fault("kind=delay rank=1 seconds=0.05 in_barriers=1", "osu_barrier -i 10 -x 1");
    EXPECT_THAT(outcome.out, ContainsRegex("\n# In this run, rank 1 on .* was slow")) << outcome;
}

TEST(Delays, OfOneIterationShowInTheTailAndInARemark) {
    const Outcome outcome =
        with_fault("kind=delay rank=1 first=30 every=1000 seconds=0.1", "osu_allreduce -m 8:8 -i 50 -x 0 -z 99");
    EXPECT_GE(std::stod(outcome.rows().at(0).at(2)), 100000) << outcome;
    EXPECT_THAT(outcome.out, ContainsRegex("\n# At 8 bytes, .* stalled.* the median is "));
}

TEST(Delays, InTheBaselineAreNotOverlap) {
    const Outcome outcome =
        with_fault("kind=delay first=10 every=1000 seconds=0.6 always_s=0.02", "osu_iallreduce -m 8:8 -i 15 -x 0");
    // Means would give 67%.
    EXPECT_LT(std::stod(outcome.rows().at(0).at(4)), 25) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("# At 8 bytes, the pass without computation stalled"));
}

TEST(Delays, OfAFifthOfTheWindowsAreTheBandwidthTail) {
    const Outcome outcome =
        with_fault("kind=delay rank=0 every=10 seconds=0.01", "osu_bw -m 1000:1000 -W 1 -i 50 -z 99");
    EXPECT_LE(std::stod(outcome.rows().at(0).at(2)), 0.1) << outcome;
}

TEST(Watchdog, NamesThePhaseTheSizeAndTheRankThatDidNotArrive) {
    for (const char* fault : {"kind=stop rank=2", "kind=sleep rank=2", "kind=spin rank=2", "kind=stop rank=0"}) {
        const Outcome outcome = with_fault(concat(fault, " min_bytes=16"), "osu_allreduce -i 2 -x 0 --watchdog 1", 3);
        EXPECT_NE(outcome.status, 0);
        EXPECT_THAT(outcome.sizes(), ElementsAre("4", "8")) << outcome;
        EXPECT_THAT(
            outcome.errors(),
            ElementsAre(ContainsRegex(concat("while timing 16 bytes in host buffers. Did not arrive[^:]*: rank ",
                                             std::string(fault).back(), " on [^,]*$"))))
            << outcome;
    }
}

TEST(Watchdog, NamesTheTaskThatHoldsUpTheStart) {
    const TempFolder folder;
    const std::string late = "test ${PMI_RANK:-$OMPI_COMM_WORLD_RANK} = 1 && exec sleep 60; ";
    for (const auto& [before, finding] : {std::pair{std::string(), "the others wait\\): rank 1 on [^,]*$"},
                                          std::pair{late, "did not answer .*: rank 1\\. "}}) {
        const Outcome outcome =
            launch(3, {"sh", "-c", concat("cd ", folder.path(), "; ", before, "exec osu_hello --watchdog 1.5")},
                   {preload("intercept"), "FAULT=kind=no_start rank=1"});
        EXPECT_NE(outcome.status, 0);
        EXPECT_THAT(outcome.errors(), ElementsAre(ContainsRegex(concat("while starting MPI. Did not .*", finding))))
            << outcome;
        EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
    }
}

TEST(Watchdog, NamesTheRankThatHoldsUpTheEnd) {
    const Outcome outcome = with_fault("kind=no_end rank=1", "osu_latency -m 1 --watchdog 2");
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, Not(HasSubstr("Invalid communicator")));
    EXPECT_THAT(outcome.sizes(), ElementsAre("1"));
    EXPECT_THAT(outcome.errors(), ElementsAre(ContainsRegex("while ending MPI. Did not arrive.*: rank 1 on [^,]*$")))
        << outcome;
}

TEST(Watchdog, LetsASlowJobThatMakesProgressRun) {
    for (const char* command : {"osu_bw -W 20 -i 1", "osu_put_latency -i 20"}) {
        const Outcome outcome =
            with_fault("kind=delay rank=0 seconds=0.1", concat(command, " -m 8:8 -x 0 --no-check --watchdog 1"));
        EXPECT_EQ(outcome.status, 0) << outcome;
    }
}

TEST(Watchdog, LetsRanksWaitForOthersThatMakeProgress) {
    const Outcome outcome = with_fault("kind=delay rank=0 seconds=0.1",
                                       "osu_mbw_mr -p 1 -W 55 -i 1 -m 8:8 -x 0 --no-check --watchdog 1", 4);
    EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(Signals, SayWhereACrashHappened) {
    const Outcome outcome = with_fault("kind=crash rank=1 min_bytes=4", "osu_latency");
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.errors(),
                ElementsAre(ContainsRegex(
                    "^osu_latency: rank 1 on .* received SIGSEGV while timing 4 bytes in host buffers$")));
}

TEST(Signals, LeaveTheFinishedRows) {
    const TempFolder folder;
    const Outcome outcome = with_fault("kind=kill rank=0 min_bytes=4", "osu_latency --results " + folder.path("r"));
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.sizes(), ElementsAre("1", "2"));
    EXPECT_THAT(lines_of(folder.path("r")),
                ElementsAre(HasSubstr(R"("run")"), HasSubstr(R"("bytes":1,)"), HasSubstr(R"("bytes":2,)")));
}

TEST(Signals, FromTheUserOrTheSchedulerEndAllRanksWithAnError) {
    for (const std::string signal : {"INT", "TERM"}) {
        const TempFolder folder;
        const std::string job = concat(join(launcher(), " "), " -n 2 env ", preload("intercept"),
                                       " FAULT=kind=spin,min_bytes=4 osu_latency --results ", folder.path("r"));
        // Job control, because a shell without it makes its background jobs ignore SIGINT.
        const Outcome outcome = run({"bash", "-c",
                                     concat("set -m; ", job, R"( & until grep -qs '"bytes":2,' )", folder.path("r"),
                                            "; do sleep 0.1; done; sleep 0.2; kill -", signal, " $!; wait $!")});
        EXPECT_NE(outcome.status, 0) << outcome;
        EXPECT_THAT(outcome.sizes(), ElementsAre("1", "2")) << outcome;
    }
}

Outcome store_in(const std::string& path, const std::string& label = "x") {
    return launch(2, {"osu_bw", "-m", "1", "--results", path, "--label", label},
                  {"MY_TOKEN=hush", "NCCL_AUTH=hush", "NCCL_ALGO=Tree"});
}

TEST(Results, AddUpAfterATornLineAndHoldNoSecret) {
    TempFolder folder;
    const std::string path = folder.write("r.jsonl", R"({"record":"run","sch)");
    EXPECT_EQ(store_in(path, "a\"b\n\xff").status, 0);
    EXPECT_THAT(lines_of(path),
                ElementsAre(R"({"record":"run","sch)",
                            AllOf(StartsWith(R"({"record":"run","schema":1,)"), HasSubstr(R"("label":"a\"b\n)"),
                                  HasSubstr(R"("NCCL_ALGO":"Tree")"), Not(HasSubstr("hush"))),
                            AllOf(StartsWith(R"({"record":"result")"), HasSubstr(R"("bandwidth_MBps":{"mean":)")),
                            HasSubstr(R"("status":"ok")")));
}

TEST(Results, InCsvHaveOneHeader) {
    const TempFolder folder;
    store_in(folder.path("r.csv"));
    store_in(folder.path("r.csv"), "=cmd()");
    EXPECT_THAT(lines_of(folder.path("r.csv")),
                ElementsAre(StartsWith("schema,"), HasSubstr(",x,"), HasSubstr(",'=cmd(),")));
}

TEST(Results, ThatCannotBeStoredStopTheJobBeforeItStarts) {
    TempFolder folder;
    expect_refusal(store_in(folder.path("missing/r")), {"cannot write", "No such file"});
    expect_refusal(store_in("/dev/full"), {"No space left"});
    expect_refusal(store_in(folder.write("notes", "my notes\n")), {"something other than"});
    EXPECT_EQ(read_file(folder.path("notes")), "my notes\n");
    expect_refusal(launch(2, {"sh", "-c", "osu_latency >/dev/full"}), {"standard output", "No space left"});
}

// Only with Open MPI: MPICH 4.0 sometimes hangs at its end in this set-up.
class AcrossHosts : public ::testing::Test {
  protected:
    void SetUp() override {
        if (!launcher_is_open_mpi_4() || across(2, "none", "", "true").status == 77) {
            GTEST_SKIP() << "needs Open MPI 4, and the right to make network namespaces";
        }
    }

    static Outcome across(int hosts, const char* rate, const std::string& places, const std::string& command) {
        const std::string start = places.empty() ? "" : concat(join(launcher(), " "), " -x PATH ", places, ' ');
        return run(words_of(
            concat((source_folder() / "tests/support/hosts").string(), ' ', hosts, ' ', rate, ' ', start, command)));
    }
};

TEST_F(AcrossHosts, FanTestsPass) {
    for (const char* program : {"osu_bw_fan_in", "osu_bw_fan_out"}) {
        const Outcome outcome = across(3, "none", "-H host0:2,host1:2,host2:2", concat(program, " -m 4K:8K -i 2 -c"));
        EXPECT_EQ(outcome.status, 0) << outcome;
        EXPECT_THAT(outcome.out, AllOf(HasSubstr("6 ranks on 3 nodes"), ContainsRegex("\n8192 .*Pass\n")));
    }
}

TEST_F(AcrossHosts, CyclicPlacementDrawsARemark) {
    EXPECT_THAT(across(2, "none", "-H host0:2,host1:2 --map-by node", "osu_mbw_mr -m 1 -i 2").out,
                HasSubstr("not placed in blocks"));
}

TEST_F(AcrossHosts, OneSlowMessageDoesNotTripTheWatchdogAndReadsNoFasterThanTheLink) {
    const Outcome outcome =
        across(2, "40mbit", "-H host0,host1", "osu_bw -m 16M:16M -W 1 -i 1 -x 0 --no-check --watchdog 1");
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_LE(std::stod(outcome.rows().at(0).at(1)), 5.0);
}

TEST_F(AcrossHosts, TheWatchdogNamesTheOtherHost) {
    const std::string faulty = "env " + preload("intercept") + " FAULT=kind=sleep,rank=1 osu_allreduce --watchdog 1";
    EXPECT_THAT(across(3, "none", "-H host0,host1,host2", faulty).errors(),
                ElementsAre(HasSubstr("others wait): rank 1 on host1.")));
}

}  // namespace
}  // namespace fabmark::testing
