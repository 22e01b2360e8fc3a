// Results files and logs, as they are read back.

#include <random>

#include "tests/command/samples.hpp"
#include "util/import/osu_log.hpp"
#include "util/result/results_file.hpp"

namespace fabmark::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// A line for each row: benchmark, size and figure.
Words rows_of(const Results& results) {
    Words rows;
    for (const Series& series : results.series) {
        for (const Reading& reading : series.readings) {
            rows.push_back(concat(series.benchmark, ' ', reading.bytes, ' ', std::setprecision(10), reading.figure));
        }
    }
    return rows;
}

const std::string osu_log =
    "\n# OSU MPI Latency Test v7.5\n# Datatype: MPI_CHAR.\n# Size       Avg Latency(us)\n"
    "1                       0.25\n2                      10.50\n4                    1200.75\n";
const Words osu_rows{"osu_latency 1 0.25", "osu_latency 2 10.5", "osu_latency 4 1200.75"};

const std::string nccl_log = NcclSample{.busbw_gbps = {{1 << 20, 10}, {1 << 21, 20.5}}}.log();

// The two fixtures are in the form that release 0.1.0 writes, with made-up figures. They must never change.
TEST(Schema1, BothFormatsOpenWhole) {
    for (const char* name : {"schema1.jsonl", "schema1.csv"}) {
        SCOPED_TRACE(name);
        const Results results = read_results(fixture(name));
        EXPECT_THAT(rows_of(results), ElementsAre("osu_latency 8 1.5", "osu_bw 1048576 24000", "osu_iallreduce 8 2.5",
                                                  "all_reduce_perf 1073741824 45000"));
        EXPECT_TRUE(results.warnings.empty());
        ASSERT_EQ(results.runs.size(), 1U);
        const StoredRun& run = results.runs[0];
        EXPECT_EQ(run.label, "=first, \"try\"");
        EXPECT_EQ(run.setup_value("NIC firmware"), "28.43.1014");
        EXPECT_EQ(run.setup_value("GPU driver"), "580.95.05");
        EXPECT_EQ(run.setup_value("NCCL_IB_HCA"), "mlx5");
        EXPECT_EQ(run.setup_value("NCCL path"), "RDMA without GPUDirect (IB)");
        EXPECT_EQ(run.link_gbps, 200);
        EXPECT_EQ(run.links, 1U) << "two devices share one cable";
        EXPECT_EQ(run.skips.at("osu_multi_lat"), "odd");
        EXPECT_EQ(results.series[1].trait("window"), "64");
        EXPECT_EQ(results.series[0].readings[0].p99, 2);
        EXPECT_EQ(results.series[2].readings[0].overlap_percent, 40);
        EXPECT_EQ(results.series[3].readings[0].busbw_gbps, 23.86);
        EXPECT_THAT(results.series[0].remarks, ElementsAre("A stall."));
    }
}

// A file may be cut at any byte, and a later launch may follow the cut.
TEST(Results, ATornLineLosesOnlyItself) {
    for (const char* name : {"schema1.jsonl", "schema1.csv"}) {
        const std::string whole = read_file(fixture(name));
        const Words rows = rows_of(read_text(whole));
        const std::size_t header = whole.starts_with('{') ? 0 : whole.find('\n') + 1;
        const std::string later = replaced(whole.substr(header), "r0123", "r9999");
        for (std::size_t cut = header + 1; cut < whole.size(); cut += 7) {
            const Results results = read_text(whole.substr(0, cut) + '\n' + later);
            const Words read = rows_of(results);
            ASSERT_GE(read.size(), rows.size()) << name << " cut at " << cut;
            ASSERT_THAT(read, ::testing::Each(::testing::AnyOfArray(rows))) << name << " cut at " << cut;
            ASSERT_EQ(results.warnings.size(), whole[cut] == '\n' || whole[cut - 1] == '\n' ? 0U : 1U)
                << name << " cut at " << cut;
        }
    }
}

TEST(Results, ATornLastLineAndALineWrittenOntoOneAreNamed) {
    const std::string launch = latency_launch({1, 2});
    const Results torn = read_text(launch.substr(0, launch.rfind("mean")));
    EXPECT_THAT(rows_of(torn), ElementsAre("osu_latency 1 1"));
    EXPECT_THAT(torn.warnings, ElementsAre(StartsWith("file:3: a torn line")));
    EXPECT_EQ(torn.runs[0].ending, Ending::cut_short);
    EXPECT_THAT(rows_of(read_text(launch.substr(0, launch.rfind("mean")) + latency_launch({5}))),
                ElementsAre("osu_latency 1 1", "osu_latency 1 5"));
}

TEST(Results, BadInputIsRefusedWithFileAndLine) {
    const std::string launch = latency_launch({1, 2});
    const std::string csv = read_file(fixture("schema1.csv"));
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"", "file:1: the file is empty"},
             {"Dear colleague,\n12 13.50\n", "file:1: found neither"},
             {"{\"version\": 3}\n", "file:1: this line is not one of Fabmark's records"},
             {replaced(launch, "result", "Result"), "file:2: this line is not"},
             {launch + "hello\n", "file:5: this line is not"},
             {replaced(launch, "\"schema\":1", "\"schema\":2"), "file:1: the schema is '2'"},
             {replaced(launch, "\"mean\":2", "\"mean\":-2"), "file:3: the mean must be a number"},
             {replaced(launch, "\"bytes\":2", "\"bytes\":2.5"), "file:3: bytes must be a whole number"},
             {launch.substr(launch.find('\n') + 1), "file:1: no run record"},
             {"{\"record\":" + std::string(100000, '['), "file:1: values may be nested at most 32 deep"},
             {replaced(csv, ",1048576,1048576,", ",1.05E+06,1048576,"), "file:3: bytes must be a whole number"},
             {replaced(csv, ",ranks,", ",rank,"), "file:1: the header lacks the column ranks"}}) {
        EXPECT_THAT(error_of([&, &text = text] { read_text(text); }), StartsWith(message));
    }
    EXPECT_THAT(error_of([] { read_results("/no/such/file"); }), HasSubstr("'/no/such/file': No such file"));
}

struct Tally final : OwnRecords {
    Words seen;

    std::uint64_t add(const StoredFields& record) override {
        seen.push_back(concat(record.kind(), ' ', record.text("host"), ' ', record.number("droop"), ' ',
                              record.number("unknown", 7), ' ', join(record.numbers("rates"), "+"), ' ',
                              record.flag("ok")));
        return record.count("rows");
    }
};

TEST(Results, ASubcommandsOwnRecordsComeBackToItsReader) {
    const TempFolder folder;
    const std::string path = folder.path("own.jsonl");
    ResultsFile file(path, {});
    for (const char* kind : {"tally", "other_sample", "tally_sample"}) {
        file.add_own(kind, {{"host", "n\"1"},
                            {"droop", -0.123456789},
                            {"unknown", NAN},
                            {"rates", std::vector{1.5, HUGE_VAL, 3.0}},
                            {"ok", true},
                            {"rows", 1UL}});
    }
    const auto seen_in = [](const std::string& text) {
        std::istringstream stream(text);
        const Results results = read_results(
            stream, "file", "", {{"tally", []() -> std::shared_ptr<OwnRecords> { return std::make_shared<Tally>(); }}});
        return dynamic_cast<const Tally&>(*results.runs.at(0).own.at("tally")).seen;
    };
    const std::string text = read_file(path);
    EXPECT_THAT(seen_in(text), ElementsAre("tally n\"1 -0.123457 7 1.5+0+3 1", StartsWith("tally_sample")));
    EXPECT_EQ(seen_in(text.substr(0, text.size() - 9)).size(), 1U);
    EXPECT_EQ(error_of([&] { seen_in(replaced(text, "droop", "x")); }), "file:2: droop is missing");
    EXPECT_THAT(error_of([&] { seen_in(replaced(text, "1.5,", "\"a\",")); }), HasSubstr("rates must be a number"));
    EXPECT_THAT(error_of([&] { seen_in(replaced(text, ":1}", ":15000000}")); }), StartsWith("file:4: more than the"));
    EXPECT_THAT(error_of([] { require_json_lines("a.CSV"); }), HasSubstr("'a.jsonl'"));
}

// As pandas saves a file whose records differ in their fields.
TEST(Results, WholeNumbersAndFlagsMayHaveAPoint) {
    const auto with_points = [](const std::string& text) {
        std::string saved;
        std::size_t number = 0;  // where the present one starts
        for (const char c :
             replaced(replaced(text, "\"checked\":true", "\"checked\":1"), "\"retest\":false", "\"retest\":0")) {
            const bool is_whole =
                number < saved.size() && saved.find_first_not_of("0123456789", number) == std::string::npos;
            saved += is_whole && contains(",]}", {&c, 1}) ? concat(".0", c) : concat(c);
            number = contains(":[,", {&c, 1}) ? saved.size() : number;
        }
        return saved;
    };
    TempFolder folder;
    const auto explained = [&](const std::string& text) {
        const Outcome outcome = run({"fabmark", "explain", folder.write("r.jsonl", text)});
        return concat(outcome.status, outcome.out, outcome.err);
    };
    for (const std::string& text : {read_file(fixture("schema1.jsonl")), read_file(fixture("pairs1.jsonl")),
                                    read_file(source_folder() / "tests/burn/schema1.jsonl")}) {
        ASSERT_THAT(with_points(text), HasSubstr("\"schema\":1.0,"));
        EXPECT_EQ(explained(with_points(text)), explained(text));
    }
}

TEST(Results, FoldersLabelsAndCopies) {
    TempFolder folder;
    const std::string old_launch = latency_launch({1}, R"(,"run":"r1","label":"old")");
    const std::string path = folder.write("a@b", old_launch + latency_launch({2}, R"(,"run":"r2","label":"new")"));
    folder.write("copy", old_launch);
    EXPECT_THAT(rows_of(read_results(path + "@new")), ElementsAre("osu_latency 1 2"));
    EXPECT_THAT(error_of([&] { read_results(path + "@mid"); }), HasSubstr("there are 'new', 'old'"));
    const Results all = read_results(folder.path());
    EXPECT_EQ(all.runs.size(), 2U);
    EXPECT_THAT(all.warnings, ElementsAre(HasSubstr("copy:1: this launch was already read")));
}

TEST(Results, AFileReadsTheSameHoweverItWasSaved) {
    for (const std::string& text :
         {osu_log, nccl_log, read_file(fixture("schema1.jsonl")), read_file(fixture("schema1.csv"))}) {
        for (const std::string& variant :
             {"\xef\xbb\xbf" + replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), replaced(text, "\n", "\n\n"),
              text.substr(0, text.size() - 1), as_utf16(text, false), std::string((1 << 18) - 40, '\n') + text}) {
            EXPECT_EQ(rows_of(read_text(variant)), rows_of(read_text(text)));
        }
    }
    const std::string sheet =
        "My "
        "results\n\nBytes;schema;run;ranks;nodes;benchmark;type;latency_us_mean;validation;method;mine\n8.0;1;r1;2;1;"
        "osu_"
        "latency;;0,25;pass;{}\n;;;\n";
    EXPECT_THAT(rows_of(read_text(sheet)), ElementsAre("osu_latency 8 0.25"));
}

TEST(Logs, PrefixesAndNoiseChangeNothing) {
    const Words prefixes{
        "",   " 0: ",   "[1,0]<stdout>:", "[0] ", "[prterun-a-1@1,0] <stdout>: ", "node7: ", "2025-01-31T23:59:59.5Z ",
        "> ", "\x1b[0m"};
    const Words noise{"n0:12:34 [0] NCCL INFO 536870912 Bytes -> Algo 1 proto 2 time 5679.14",
                      "2 total processes killed",
                      "-----",
                      "Elapsed: 8 3.50",
                      "[n0:77] mca: base: 3 4",
                      "# a comment 1 2.00",
                      "Warning: Permanently added '10.0.0.1'"};
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        const std::string& clean = round % 2 == 0 ? osu_log : nccl_log;
        const std::string& prefix = prefixes[random() % prefixes.size()];
        std::string text;
        for (const std::string& line : split(clean, '\n')) {
            text += concat(prefix, line, '\n', random() % 2 == 0 ? prefix + noise[random() % noise.size()] + '\n' : "");
        }
        const Results results = read_text(text);
        ASSERT_EQ(rows_of(results), rows_of(read_text(clean))) << text;
        ASSERT_TRUE(results.warnings.empty()) << text << results.warnings[0];
    }
    EXPECT_EQ(rows_of(read_text(osu_log)), osu_rows);
}

TEST(Logs, ALogCutAnywhereGivesNoWrongFigure) {
    for (const std::string& log : {osu_log, nccl_log}) {
        const Words rows = rows_of(read_text(log));
        std::size_t rows_read = 0;
        for (std::size_t cut = 0; cut < log.size(); ++cut) {
            error_of([&] {
                const Words part = rows_of(read_text(log.substr(0, cut)));
                ASSERT_THAT(part, ::testing::IsSubsetOf(rows)) << cut;
                rows_read += part.size();
            });
        }
        EXPECT_GT(rows_read, 50U);
    }
}

TEST(Logs, DamagedFilesAreReadOrRefusedByName) {
    std::mt19937 random(2);
    const Words samples{osu_log, nccl_log, read_file(fixture("schema1.jsonl")), read_file(fixture("schema1.csv"))};
    int accepted = 0;
    for (std::size_t round = 0; round < 2000; ++round) {
        std::string text = samples[round % samples.size()];
        for (int edit = 0; edit < 3; ++edit) {
            text.replace(random() % text.size(), random() % 4, text.substr(random() % text.size(), random() % 12));
        }
        const std::string message = error_of([&] { read_text(text); });
        ASSERT_TRUE(message.empty() || message.starts_with("file:")) << message;
        accepted += message.empty() ? 1 : 0;
    }
    EXPECT_GT(accepted, 500);
}

TEST(OsuLogs, TitlesNameTheirPrograms) {
    for (const auto& [title, name] :
         std::map<std::string, std::string>{{"MPI-CUDA Bi-Directional Bandwidth Persistent", "osu_bibw_persistent"},
                                            {"MPI Multi-threaded Latency", "osu_latency_mt"},
                                            {"MPI Non-Blocking Broadcast Latency", "osu_ibcast"},
                                            {"MPI All-to-Allv Personalized Exchange Latency", "osu_alltoallv"},
                                            {"MPI Reduce_scatter_block Latency", "osu_reduce_scatter_block"},
                                            {"MPI_Get_accumulate latency", "osu_get_acc_latency"},
                                            {"MPI_Put Bi-directional Bandwidth", "osu_put_bibw"},
                                            {"NCCL-CUDA Allreduce Latency", "osu_xccl_allreduce"},
                                            {"OpenSHMEM Put", "osu_openshmem_put"}}) {
        EXPECT_EQ(program_of_title("OSU " + title + " Test v7.5", false), name);
    }
    EXPECT_EQ(program_of_title("OSU MPI All-to-Allw Personalized Exchange Latency Test v7.5", true),
              "osu_neighbor_alltoallw");
}

TEST(OsuLogs, EachKindOfTable) {
    const Results results = read_text(
        "# OSU MPI Barrier Latency Test v5.6.3\n# Avg Latency(us)\n   1.49\n"
        "# OSU MPI Non-blocking Allreduce Latency Test v6.2\n# Size Overall(us) Compute(us) Pure Comm.(us) "
        "Overlap(%)\n4 9.00 5.00 4.50 11.00\n"
        "# OSU MPI-CUDA Reduce Latency Test v7.3\n# Size Avg Latency(us)\n1 50.00 18.00 89.00 1000\n"
        "# OSU MPI Bandwidth Test v7.5\n# Size Avg Latency(us)\n1 3.00\n"
        "# OSU MPI Multiple Bandwidth / Message Rate Test v7.5\n# [ pairs: 2 ] [ window size: varied ]\n#  1 2 4 8\n1 "
        "1.00 2.00 3.00 4.00\n"
        "# Message Rate Profile\n#  1 2 4 8\n1 9.00 9.00 9.00 9.00\n"
        "# OSU MPI Init Test v7.5\nnprocs: 2, min: 80 ms, max: 84 ms, avg: 82 ms\n"
        "# OSU MPI Latency Test v7.5\n# Size Avg Latency(us) Validation\n1 0.20 Pass\n2 0.30 Fail\n");
    EXPECT_THAT(rows_of(results),
                ElementsAre("osu_barrier 0 1.49", "osu_iallreduce 4 4.5", "osu_reduce 1 50", "osu_bw_fan_in_or_out 1 3",
                            "osu_mbw_mr 1 1", "osu_mbw_mr 1 2", "osu_mbw_mr 1 3", "osu_mbw_mr 1 4", "osu_init 0 82000",
                            "osu_latency 1 0.2", "osu_latency 2 0"));
    EXPECT_EQ(results.series[1].readings[0].overlap_percent, 11);
    EXPECT_EQ(results.series[2].readings[0].slowest_rank, 89);
    EXPECT_EQ(results.series[2].trait("buffers"), "device,device");
    EXPECT_TRUE(results.series[3].is_rate);
    EXPECT_EQ(results.series[7].trait("window"), "8");
    EXPECT_EQ(results.series.back().readings[1].validation, Validation::fail);
    EXPECT_EQ(read_text(osu_log + osu_log).runs.size(), 2U);
}

TEST(NcclLogs, OldTablesAreNamedByTheirFigures) {
    const std::string devices =
        "#   Rank  0 Pid 1 on a device  0 [0x00] A100\n#   Rank  1 Pid 1 on a device  1 [0x00] A100\n"
        "#   Rank  2 Pid 1 on b device  0 [0x00] A100\n#   Rank  3 Pid 1 on b device  1 [0x00] A100\n";
    const auto read_table = [&](const std::string& labels, const std::string& start, const std::string& half,
                                const std::string& name = "file") {
        return read_text(
                   concat(devices, "# size count type ", labels, " time algbw busbw error time algbw busbw error\n",
                          "100000000 25000000 float ", start, ' ', half, ' ', half, '\n'),
                   name)
            .series.at(0);
    };
    const Series all_reduce = read_table("redop", "sum", "1000.0 100.00 150.00 5e-07");
    EXPECT_EQ(all_reduce.benchmark, "all_reduce_perf");
    EXPECT_EQ(all_reduce.readings[0].validation, Validation::pass) << "an error is no count";
    EXPECT_EQ(all_reduce.trait("nodes"), "2");
    EXPECT_EQ(read_table("redop", "sum", "1000.0 100.00 75.00 0e+00").benchmark, "reduce_scatter_perf");
    EXPECT_EQ(read_table("", "", "1000.0 100.00 75.00 N/A").benchmark, "all_gather_perf");
    EXPECT_EQ(read_table("root", "0", "1000.0 100.00 100.00 0e+00").benchmark, "broadcast_perf");
    EXPECT_EQ(read_table("redop root", "none -1", "1000.0 100.00 75.00 N/A").benchmark, "all_gather_or_alltoall_perf");
    EXPECT_EQ(read_table("redop root", "none -1", "1000.0 100.00 75.00 N/A", "AllToAll.txt").benchmark,
              "alltoall_perf");
}

TEST(NcclLogs, ARowThatTheLibraryInterruptsIsJoinedOrLeftOut) {
    const std::string info = "7f3a:12:12 [0] NCCL INFO 100000000 Bytes -> Algo 1 proto 2 time 5679.14\n";
    const std::string start = info + "100000000 25000000 float sum -1" + info;
    const std::string half = "  1000.0  100.00  150.00  0";
    EXPECT_THAT(rows_of(read_text(start + half + info + half + '\n')),
                ElementsAre("all_reduce_perf 100000000 1000", "all_reduce_perf 100000000 1000"));
    EXPECT_THAT(error_of([&] { read_text(info + "189960 2.83 5.42 0\n" + start); }),
                StartsWith("file:2: this is only the end of a row"));
}

TEST(NcclLogs, ThePathAndTheSettingsComeFromTheLibrarysLines) {
    const NcclSample sample{
        .busbw_gbps = {{1 << 20, 10}},
        .info =
            "n0:1:1 [0] NCCL INFO Channel 00 : 1[0] -> 0[0] [receive] via NET/AWS Libfabric/0/GDRDMA\n"
            "n0:1:1 [0] NCCL INFO Channel 01 : 1[0] -> 0[0] [receive] via NET/AWS Libfabric/1/GDRDMA\n"
            "n0:1:1 [0] NCCL INFO NCCL_ALGO set by environment to Ring.\n"
            "n0:1:1 [0] NCCL INFO NCCL_AUTH_TOKEN set by environment to hunter2\n"};
    const StoredRun run = read_text(sample.log()).runs.at(0);
    EXPECT_EQ(run.setup_value("NCCL path"), "RDMA with GPUDirect (AWS Libfabric)");
    EXPECT_EQ(run.links, 2U);
    EXPECT_EQ(run.setup_value("NCCL"), "2.28.9");
    EXPECT_EQ(run.setup_value("NCCL_ALGO"), "Ring");
    EXPECT_FALSE(run.setup.contains("NCCL_AUTH_TOKEN"));
}

}  // namespace
}  // namespace fabmark::testing
