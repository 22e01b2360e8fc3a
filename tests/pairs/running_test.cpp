// `fabmark pairs` as a user starts it, and its results as `explain` and `report` read them.

#include "tests/command/samples.hpp"

namespace fabmark::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// The fixture is in the form that release 0.1.0 writes, with made-up figures. It must never change.
TEST(PairsResults, OpenWholeAndAfterAnyCut) {
    const std::string whole = read_file(fixture("pairs1.jsonl"));
    const Outcome outcome = fabmark_on("explain", {whole});
    EXPECT_EQ(outcome.status, 1) << outcome;
    expect_words(outcome.out,
                 {"4 nodes, MPI, host buffers", "2 n2 24.0▓ 24.0▓ 24.0▓", "48.0 GB/s (96% of the line rate)",
                  "Bad node n2: sends 24.0 GB/s against 48.0 GB/s (50%). Exclude n2 Verdict FAIL. Bad node: n2."});
    expect_words(fabmark_on("explain --link 800G", {whole}).out, {"even the good ones give only 48.0 GB/s (48%"});
    for (std::size_t cut = whole.find("pairs_round"); cut < whole.rfind("\"retest\":true"); cut += 150) {
        const Outcome part = fabmark_on("explain", {whole.substr(0, cut)});
        EXPECT_EQ(part.status, 2) << part;
        expect_words(part.out, {"inconclusive. The run ended after"});
    }
    expect_words(fabmark_on("explain", {whole.substr(0, whole.find("\"retest\":true"))}).out, {"Suspect: n2."});
    for (const auto& [old_part, new_part, message] : std::vector<std::array<std::string, 3>>{
             {"\"second\":[3,2]", "\"second\":[4,2]", ":3: a pair must be two indices"},
             {"\"first\":[0,1]", "\"first\":[0]", ":3: the lists of this record differ"},
             {"[2.0,2.0]", "[0,2.0]", ":3: the figures of a pair must be above 0"},
             {"\"pairs\"", "\"pairs_plan\"", ":2: no pairs record comes before"}}) {
        EXPECT_THAT(fabmark_on("explain", {replaced(whole, old_part, new_part)}).err, HasSubstr(message));
    }
}

TEST(PairsResults, TheReportHasAHeatMapAndKeepsNamesAsText) {
    TempFolder folder;
    const std::string results = folder.write("r.jsonl", replaced(read_file(fixture("pairs1.jsonl")), "n2", "<n'2>"));
    ASSERT_EQ(run({"fabmark", "report", results, "-o", folder.path("r.html")}).status, 0);
    const std::string page = read_file(folder.path("r.html"));
    EXPECT_THAT(page, HasSubstr("<td class=shade3 title='&#60;n&#39;2&#62; to n0: 24.0 GB/s'>24.0</td>"));
    EXPECT_THAT(page, HasSubstr("<b>1 of 4</b>nodes to exclude"));
    EXPECT_THAT(page, Not(HasSubstr("<n'")));
}

TEST(Pairs, RefusesBeforeItMeasures) {
    TempFolder folder;
    const std::string hostfile = folder.write("hostfile", "n1 slots=8\n");
    for (const auto& [options, message] :
         std::vector<std::pair<std::string, std::string>>{{"--results r.csv", "'r.jsonl'"},
                                                          {"--results r --exclude-file ./r", "the same file"},
                                                          {"--nccl --buffers host", "needs device buffers"},
                                                          {"--between racks", "nodes, ranks, gpus"},
                                                          {"--tolerance 0", "--tolerance"}}) {
        const Outcome outcome = run(words_of("fabmark pairs " + options));
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
    const Outcome outcome = launch(2, {"fabmark", "pairs", "--exclude-file", hostfile});
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.errors("fabmark"), ::testing::ElementsAre(HasSubstr("other than one host a line")));
    EXPECT_EQ(read_file(hostfile), "n1 slots=8\n");
}

TEST(Pairs, WrongDataNamesItsRank) {
    const Outcome outcome = launch(3, words_of("fabmark pairs -m 1K -i 1"),
                                   {preload("intercept"), "FAULT=kind=last_byte,rank=1,min_bytes=1024"});
    EXPECT_EQ(outcome.status, 1) << outcome;
    expect_words(outcome.out, {"to rank 1 on", "at size 1024, the data is wrong at offset 1023",
                               "rank 1: wrong data with 2 partners."});
}

TEST(Pairs, TheWatchdogNamesTheStalledPair) {
    const Outcome outcome =
        launch(2, words_of("fabmark pairs --watchdog 1"), {preload("intercept"), "FAULT=kind=sleep,rank=1"});
    EXPECT_EQ(outcome.status, 2) << outcome;
    expect_words(outcome.err, {"while timing the latency to rank 1 on", "in round 1 of 1"});
}

// Only with Open MPI: MPICH 4.0 sometimes hangs at its end in this set-up.
TEST(Pairs, AcrossHostsItNamesTheSlowHostTheSlowLinkAndTheDeadLink) {
    const std::string hosts = source_folder() / "tests/support/hosts";
    if (!launcher_is_open_mpi_4() || run({hosts, "2", "none", "true"}).status == 77) {
        GTEST_SKIP() << "needs Open MPI 4, and the right to make network namespaces";
    }
    TempFolder folder;
    const auto across = [&](const std::string& faults) {
        return run({hosts, "4", "120mbit", "fabmark", "pairs", "-n", "4", "--launcher",
                    join(launcher(), " ") + " -H host0,host1,host2,host3", "-m", "16K", "--dead-after", "2",
                    "--exclude-file", folder.path("bad"), "--results", folder.path("r.jsonl")},
                   {"SLOW=" + faults});
    };
    const Outcome slow = across("2=40mbit 3:1=40mbit");
    EXPECT_EQ(slow.status, 1) << slow;
    expect_words(slow.out, {"FAIL. Bad node: host2. Bad link: host1 and host3."});
    EXPECT_EQ(read_file(folder.path("bad")), "host2\n");
    const std::string maps = slow.out.substr(slow.out.find("  Bandwidth from"));
    EXPECT_THAT(run({"fabmark", "explain", folder.path("r.jsonl")}).out, HasSubstr(maps));

    const Outcome dead = across("1:2=dead");
    EXPECT_EQ(dead.status, 1) << dead;
    expect_words(dead.err, {"rank 1 on host1 has no answer from rank 2", "rank 2 on host2 has no answer from rank 1"});
}

}  // namespace
}  // namespace fabmark::testing
