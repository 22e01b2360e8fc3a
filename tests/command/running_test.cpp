// fabmark list, info and run, and the graphs of -G.

#include <algorithm>

#include "tests/command/samples.hpp"

namespace fabmark::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string briefly = " -i 2 -x 1 -m 8:8";

Outcome fabmark(const std::string& words, const Words& environment = {}) {
    return run(words_of("fabmark " + words), environment);
}

Words benchmarks_in(const Results& results) {
    Words names;
    for (const Series& series : results.series) {
        names.push_back(series.benchmark);
    }
    return names;
}

// The lines of --dry-run, without the reasons for skipping, which depend on the build.
Words plan_of(const std::string& arguments) {
    const Outcome outcome = fabmark("run --dry-run " + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome;
    Words lines;
    for (const std::string& line : split(trim(outcome.out), '\n')) {
        lines.push_back(line.substr(0, line.find("  # skipped")));
    }
    return lines;
}

TEST(List, NamesEveryProgramOfTheBuild) {
    const Words listed = words_of(fabmark("list --names").out);
    for (const auto& entry : std::filesystem::directory_iterator(build_folder() / "bin")) {
        const std::string name = entry.path().filename();
        if ((name.starts_with("osu_") && !name.ends_with("_p")) || name.ends_with("_perf")) {
            EXPECT_THAT(listed, ::testing::Contains(name));
        }
    }
    EXPECT_EQ(words_of(fabmark("list one-sided --names").out).size(), 9U);
}

TEST(Info, ShowsEachRankAndPointsOutASharedCore) {
    const Outcome outcome = launch(2, words_of("taskset -c 0 fabmark info"),
                                   {"NCCL_ALGO=Ring", "NCCL_TOKEN=hush", preload("yield_when_idle")});
    EXPECT_EQ(outcome.status, 0) << outcome;
    expect_words(outcome.out,
                 {"Rank Host Cores NUMA", "fabmark 0.", "NCCL_ALGO Ring", "ranks 0-1 have fewer cores than ranks"});
    EXPECT_THAT(outcome.out, AllOf(ContainsRegex("\n  1 +[^ ]+ +0 "), Not(HasSubstr("hush"))));
}

TEST(Run, ItsTablesAndItsResultsTellTheSame) {
    const TempFolder folder;
    const Outcome outcome =
        launch(2, words_of("fabmark run all --results " + folder.path("r") + briefly), sound_algorithms);
    ASSERT_EQ(outcome.status, 0) << outcome;
    const Results stored = read_results(folder.path("r"));
    const Results printed = read_text(outcome.out);
    ASSERT_EQ(stored.runs.size(), 1U) << "one launch is one observation";
    EXPECT_GE(stored.series.size(), 50U);
    ASSERT_EQ(benchmarks_in(printed), benchmarks_in(stored));
    for (std::size_t i = 0; i < stored.series.size(); ++i) {
        const Series& series = stored.series[i];
        EXPECT_NEAR(printed.series[i].readings[0].figure, series.readings[0].figure,
                    0.0051 + 1e-5 * series.readings[0].figure)
            << series.benchmark;
        EXPECT_EQ(series.readings[0].validation, Validation::pass) << series.benchmark;
        for (const auto& [name, value] : printed.series[i].traits) {
            EXPECT_EQ(value, series.trait(name)) << series.benchmark << ' ' << name;
        }
    }
    EXPECT_THAT(stored.runs[0].skips.at("osu_latency_mt"), HasSubstr("a launch of its own"));
    EXPECT_THAT(stored.runs[0].skips.at("osu_neighbor_alltoall"), HasSubstr("start more ranks"));
}

TEST(Run, GivesAPairTwoRanksOfALargerJob) {
    const TempFolder folder;
    const Outcome outcome = launch(
        3, words_of("fabmark run osu_put_bw osu_multi_lat osu_allreduce --results " + folder.path("r.csv") + briefly));
    EXPECT_EQ(outcome.status, 0) << outcome;
    expect_words(outcome.out,
                 {"On ranks 0-1 of the job's 3", "osu_multi_lat skipped: This test requires an even number",
                  "2 passed, 0 failed, 0 stopped, 1 skipped"});
    const Results results = read_results(folder.path("r.csv"));
    ASSERT_THAT(benchmarks_in(results), ElementsAre("osu_put_bw", "osu_allreduce"));
    EXPECT_EQ(results.series[0].trait("ranks") + results.series[1].trait("ranks"), "23");
}

TEST(Run, RanksThatSitATestOutDoNotHideItsHang) {
    const Outcome outcome = launch(3, words_of("fabmark run osu_latency --watchdog 1"),
                                   {"FAULT=kind=sleep,rank=1,min_bytes=4", preload("intercept")});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.errors("fabmark"), ElementsAre(::testing::ContainsRegex("Did not arrive.*: rank 1 on [^,]*$")))
        << outcome;
}

TEST(Run, AFailureOfOneRankIsNoSkip) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "the sanitizer cannot start under a limit on memory";
#endif
    const Outcome outcome = launch(2, {"sh", "-c",
                                       "test ${PMI_RANK:-$OMPI_COMM_WORLD_RANK} = 1 && ulimit -d 500000; "
                                       "exec fabmark run osu_bcast -m 1G:1G"});
    EXPECT_EQ(outcome.status, 2) << outcome;
    expect_words(outcome.out, {"osu_bcast STOPPED: rank 1 on"});
}

TEST(Run, WrongDataFailsOneTestAndTheRestGoOn) {
    const Outcome outcome =
        fabmark("run -n 2 osu_latency osu_barrier --quiet" + briefly, {"FAULT=kind=last_byte", preload("intercept")});
    EXPECT_EQ(outcome.status, 1) << outcome;
    expect_words(outcome.out, {"osu_latency FAILED: wrong data at 8 B", "osu_barrier passed"});
    EXPECT_TRUE(outcome.rows().empty()) << outcome;
}

TEST(Run, GivesEachSetOfVariablesItsLaunchesAndKeepsSecrets) {
    TempFolder folder;
    const std::string scenario = folder.write(
        "s.toml", "[[test]]\nname = 'osu_latency'\nenv = { NCCL_ALGO = ['Ring', 'Tree'], MY_TOKEN = 'hush' }\n");
    const Outcome outcome = fabmark(concat("run -n 2 --repeat 2 ", scenario, " --results ", folder.path("r"), briefly));
    EXPECT_EQ(outcome.status, 0) << outcome;
    const Results results = read_results(folder.path("r"));
    ASSERT_EQ(results.runs.size(), 4U);
    EXPECT_EQ(results.runs[1].setup_value("NCCL_ALGO"), "Tree");
    ASSERT_EQ(results.series.size(), 2U) << "the two values are unlike methods";
    EXPECT_EQ(results.series[0].readings.size(), 2U);
    EXPECT_THAT(outcome.out + read_file(folder.path("r")), Not(HasSubstr("hush")));
}

TEST(Run, StopsAtATimeLimitAndSkipsForWantOfNodes) {
    TempFolder folder;
    const std::string scenario = folder.write(
        "s.toml",
        "[[test]]\nname = 'osu_bw'\ntime_limit = '0.000001s'\n[[test]]\nname = 'osu_bcast'\nnodes = [1, 2]\n");
    const Outcome outcome = launch(2, words_of("fabmark run -m 1:8 -i 2 " + scenario));
    EXPECT_EQ(outcome.status, 2) << outcome;
    expect_words(outcome.out,
                 {"osu_bw STOPPED: it passed its time limit", "it needs 2 nodes, and the job has 1", "1 passed"});
}

TEST(Run, AMistakeIsToldOnceAndNothingRuns) {
    for (const auto& [words, message] :
         std::map<std::string, std::string>{{"osu_bw latency", "did you mean osu_latency?"},
                                            {"osu_bw -n 2", "leave one of the two out"},
                                            {"osu_bw --results /dev/full", "No space left"}}) {
        const Outcome outcome = launch(2, words_of("fabmark run " + words));
        EXPECT_EQ(outcome.status, 2) << outcome;
        EXPECT_THAT(outcome.errors("fabmark"), ElementsAre(HasSubstr(message))) << outcome;
        EXPECT_TRUE(outcome.rows().empty()) << outcome;
    }
    for (const auto& [words, message] :
         std::map<std::string, std::string>{{"osu_latency -W 4", "no option 'window-size'"},
                                            {"quick -m 8:2", "--message-size '8:2'"},
                                            {"osu_bw", "add -n 2"},
                                            {"osu_bw -n 2 --launcher false", "'false' ended with status 1"},
                                            {"osu_bw -n 2 --launcher /no/mpiexec", "cannot start"}}) {
        const Outcome outcome = fabmark("run " + words);
        EXPECT_EQ(outcome.status, 2) << outcome;
        expect_words(outcome.out + outcome.err, {message});
    }
}

TEST(Run, ShowsProgressOnlyOnATerminal) {
    const std::string command = "fabmark run -n 2 osu_latency osu_bw --quiet" + briefly;
    EXPECT_THAT(run({"script", "-qec", command, "/dev/null"}).out, ContainsRegex(R"(\[=+ +\] 2/2 osu_bw)"));
    EXPECT_EQ(run(words_of(command)).err, "");
}

TEST(Run, StartsSrunInsideSlurm) {
    const Outcome outcome =
        run({source_folder() / "tests/support/slurm", "sh", "-c", "salloc -n 2 fabmark run -n 2 osu_bw" + briefly});
    if (outcome.status == 77) {
        GTEST_SKIP() << "needs slurm-wlm, munge, and the right to make namespaces";
    }
    EXPECT_EQ(outcome.status, 0) << outcome;
    expect_words(outcome.out, {"2 ranks on 1 node", "1 passed"});
}

// Only with Open MPI: MPICH 4.0 sometimes hangs at its end in this set-up.
TEST(Run, APairSpansTwoNodesAndItsLinkIsJudged) {
    const TempFolder folder;
    if (launcher_is_mpich()) {
        GTEST_SKIP() << "needs Open MPI";
    }
    const Outcome outcome = run({source_folder() / "tests/support/hosts",
                                 "2",
                                 "200mbit",
                                 "fabmark",
                                 "run",
                                 "-n",
                                 "4",
                                 "--launcher",
                                 join(launcher(), " ") + " -H host0:2,host1:2",
                                 "osu_bw",
                                 "-m",
                                 "1M:2M",
                                 "-W",
                                 "2",
                                 "-i",
                                 "2",
                                 "-x",
                                 "1",
                                 "--results",
                                 folder.path("r")});
    if (outcome.status == 77) {
        GTEST_SKIP() << "needs the right to make namespaces";
    }
    EXPECT_EQ(outcome.status, 0) << outcome;
    expect_words(outcome.out, {"On ranks 0, 2 of the job's 4", "2 ranks on 2 nodes"});
    EXPECT_EQ(fabmark("explain --link 1G " + folder.path("r")).status, 1);
}

TEST(Scenario, AListOfValuesIsASweep) {
    TempFolder folder;
    const std::string path = folder.write(
        "s.toml",
        "\xef\xbb\xbf[[test]]\r\nname = ['osu_bw', 'all_reduce_perf']\r\n[test.options]\r\nmessage_size = '1K:2K'\r\n"
        "[[test]]\nname = 'osu_bcast'\noptions = { iterations = [5, 1e3], full = true, validation = false }");
    EXPECT_THAT(
        plan_of(path + " -x 3"),
        ElementsAre("# Launch 1 of 1", "osu_bw --message-size=1K:2K --warmup=3",
                    "all_reduce_perf --minbytes=1024 --maxbytes=2048 --stepfactor=2 --warmup_iters=3",
                    "osu_bcast --iterations=5 --full --warmup=3", "osu_bcast --iterations=1000 --full --warmup=3"));
    for (const auto& entry : std::filesystem::directory_iterator(source_folder() / "examples")) {
        if (entry.path().extension() == ".toml") {
            EXPECT_GT(plan_of(entry.path()).size(), 3U);
        }
    }
}

TEST(Scenario, ReadsCloudAisTestsAndScenarios) {
    TempFolder folder;
    const std::string test = folder.write("test/a.toml", R"(name = "base"
description = ""
test_template_name = "NcclTest"
[cmd_args]
docker_image_url = "image"
subtest_name = "all_gather_perf_mpi"
iters = "100"
[extra_cmd_args]
"--stepfactor" = "2"
[extra_env_vars]
NCCL_TESTS_SPLIT_MASK = "0x7"
)");
    const std::string scenario = folder.write("test_scenario/s.toml", R"(name = "s"
[[Tests]]
id = "one"
test_name = "base"
num_nodes = 2
time_limit = "00:10:00"
cmd_args = { iters = 7 }
[[Tests]]
id = "two"
name = "inline"
description = ""
test_template_name = "NcclTest"
cmd_args = { maxbytes = "1G" }
[[Tests]]
id = "three"
test_template_name = "Sleep"
)");
    const std::string unused = concat("# ", test, ":5: docker_image_url is left unused.");
    const std::string start =
        "NCCL_TESTS_SPLIT_MASK=0x7 all_gather_perf --stepfactor 2 --warmup_iters=5 --minbytes=32M --iters=";
    EXPECT_THAT(plan_of(test), ElementsAre(unused, "# Launch 1 of 1", "[base] " + start + "100"));
    EXPECT_THAT(plan_of(scenario), ElementsAre(unused, "# Launch 1 of 2",
                                               "[two] all_reduce_perf --warmup_iters=5 --minbytes=32M --maxbytes=1G",
                                               "[three] Sleep", "# Launch 2 of 2", "[one] " + start + "7 on 2 nodes"));
}

TEST(Scenario, AMistakeNamesItsLine) {
    TempFolder folder;
    const std::string start = "[[test]]\nname = 'osu_bw'\n";
    const std::string many = "[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22]\n";
    for (const auto& [text, message] : std::map<std::string, std::string>{
             {start + "node = 2", ":3: unknown key 'node'; did you mean nodes?"},
             {start + "[test.options]\nwindow-sise = 2",
              ":4: osu_bw has no option 'window-sise'; did you mean window-size?"},
             {start + "[test.options]\nwarmup = 1\niterations = 0", ":5: osu_bw: --iterations '0'"},
             {start + "time_limit = 5", ":3: expected a time limit"},
             {start + "nodes = []", ":3: the list 'nodes' is empty"},
             {start + "id = 'open", ":3: "},
             {start + "[.options]", ":3: "},
             {start + "id = caf \xc3\xa9", ":3: "},
             {start + "id = '''caf\xc3\xa9'''\n\xc3\xa9 = 1", ":4: "},
             {start + "nodes = " + many + "options.warmup = " + many + "options.iterations = " + many,
              ":5: the sweep has more than the limit"},
             {"[[test]]\nname = 'osu_bww'", ":2: there is no benchmark"},
             {"[[Tests]]\nid = 'a'\ntest_name = 'b'", ":3: no test is named 'b'"},
             {"test_template_name = 'NcclTest'\n[cmd_args]\nitres = 5", ":3: all_reduce_perf has no option 'itres'"},
             {"a" + replaced(std::string(100, 'x'), "x", ".a") + " = 1", ":1: values may be nested at most"}}) {
        const Outcome outcome = fabmark("run --dry-run " + folder.write("s.toml", text));
        EXPECT_EQ(outcome.status, 2) << outcome;
        EXPECT_THAT(outcome.err, HasSubstr("s.toml" + message));
    }
}

TEST(Graphs, AreDrawnForEachSizeAndLeaveTheTableAlone) {
    const TempFolder folder;
    const Outcome outcome =
        launch(2, words_of(concat("env -C ", folder.path(), " osu_latency -m 8K:16K -i 5 -G tty,png,pdf")));
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.sizes(), ElementsAre("8192", "16384"));
    EXPECT_THAT(outcome.out, HasSubstr("Size: 16384, Avg:" + outcome.rows().at(1).at(1)));
    for (const char* name :
         {"osu_latency-8192.png", "osu_latency-16384.png", "osu_latency3D0.png", "osu_latency3D1.png"}) {
        EXPECT_TRUE(read_file(folder.path(name)).starts_with("\x89PNG")) << name;
    }
    EXPECT_TRUE(read_file(folder.path("osu_latency.pdf")).starts_with("%PDF"));
}

TEST(Graphs, WithoutGnuplotAreRefusedBeforeTheRun) {
    expect_refusal(launch(2, {"env", "PATH=/nowhere", build_folder() / "bin/osu_latency", "-G", "png"}),
                   {"plots need gnuplot"});
}

}  // namespace
}  // namespace fabmark::testing
