// burn and accept as users start them: on the made-up hardware of stand_in.cpp, and on a GPU where there is one.

#include "tests/command/samples.hpp"
#include "util/memory/accelerator.hpp"

namespace fabmark::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Acceptance : public ::testing::Test {
  protected:
    static std::string stand_in() { return build_folder() / "tests/stand-in/fabmark-job"; }

    [[nodiscard]] Words command(const std::string& arguments, const std::string& program = stand_in()) const {
        return words_of(concat(program, ' ', arguments, " -o ", folder.path("out")));
    }

    [[nodiscard]] Outcome explain(const std::string& more = "") const {
        return run(words_of(concat("fabmark explain ", folder.path("out"), ' ', more)));
    }

    [[nodiscard]] std::string file(const std::string& name) const { return read_file(folder.path("out/" + name)); }

    TempFolder folder;
};

TEST_F(Acceptance, ABurnLeavesItsFilesAndCanBeJudgedAgain) {
    const std::string limits = folder.write("ours.toml", "[burn]\r\nreview_droop = 0.02\r\n");
    expect_answer(run(command("burn --live --size 8K --references " + limits),
                      {"GPUS=2", "DURATION=0.5m", "SIZE=x", "DTYPE=BFloat16"}),
                  0, {"2 GPUs on 1 node, BF16 products of size 8192 for 30 s", "Verdict PASS"});
    const Words lines = split(file("gpus/127.0.0.1-gpu1.csv"), '\n');
    ASSERT_EQ(lines.size(), 32U);
    EXPECT_EQ(lines[0],
              "time,elapsed_s,TFLOPS,temperature_C,power_W,sm_clock_MHz,throttle_reasons,ecc_corrected,ecc_uncorrected,"
              "products,wrong_products");
    EXPECT_THAT(lines[30], ::testing::EndsWith("Z,30,1500,70,990,1500,4,0,0,5100,0"));
    EXPECT_THAT(file("report.html"), HasSubstr("<b>PASS</b>"));
    expect_answer(explain(), 0, {"under 2% from the first tenth to the last (burn.review_droop in ours.toml)"});
    expect_answer(explain("--references " + folder.write("hard.toml", "[burn]\nclock_share = 1\npower_share = 1")), 2,
                  {"Verdict REVIEW. To review: Power."});

    const std::string results = file("results.jsonl");
    expect_answer(run(command("burn --quick")), 2, {"exists and is not an empty folder"});
    EXPECT_EQ(file("results.jsonl"), results);
}

TEST_F(Acceptance, BadInputIsRefusedBeforeAnythingIsWritten) {
    for (const auto& [variable, message] :
         {std::pair{"DURATION=1:30", "DURATION='1:30': expected a time"}, std::pair{"DURATION=0", "from 1 s to 7 days"},
          std::pair{"DURATION=8d", "7 days"}, std::pair{"SIZE=1000", "a multiple of 16, such as 992"},
          std::pair{"DTYPE=fp32", "one of bf16, fp16, tf32, fp8; unset it"}}) {
        expect_answer(run(command("burn", "fabmark"), {variable}), 2, {message});
    }
    expect_answer(run(command("burn", "fabmark"), {"CUDA_VISIBLE_DEVICES=-1"}), 2, {"fabmark burn: "});
    EXPECT_FALSE(std::filesystem::exists(folder.path("out")));
}

TEST_F(Acceptance, WithoutAGpuItListsWhatItCouldNotTest) {
    const Outcome outcome = run(command("accept --quick", "fabmark"), {"CUDA_VISIBLE_DEVICES=-1"});
    expect_answer(outcome, 2, {"Verdict INCOMPLETE. Not tested: GPUs; Burn; Inside a node; Each rail; All together."});
    EXPECT_THAT(outcome.out, Not(HasSubstr(" pass ")));
    EXPECT_THAT(file("report.html"), HasSubstr("<b>INCOMPLETE</b>"));
}

TEST_F(Acceptance, WithARankForEachGpuASlowRailIsNamed) {
    const Outcome outcome = launch(4, command("accept --quick --link 400G --nics 2"),
                                   {preload("yield_when_idle"), "GPUS=2", "NODE_RANKS=2", "GPU_1=half"});
    const Words parts{"FAIL Each rail rail 1: 23.5 GB/s", "pass Each rail rail 0: 47.0 GB/s", "(0+1 1+1 0+1 1+1)",
                      "pass All together all GPUs: 94.0 GB/s", "4 GPUs: 1500 TFLOPS"};
    expect_answer(outcome, 1, parts);
    expect_answer(explain(), 1, parts);
    EXPECT_THAT(outcome.out, HasSubstr("# All-reduce on rail 0, rail 1\n"));
}

TEST_F(Acceptance, WithARankForEachNodeItDrivesAllGpus) {
    Words words = command("accept --quick --link 400G --nics 8 -n 2");
    words.push_back("--launcher=" + join(launcher(), " "));
    expect_answer(run(words, {"GPUS=8"}), 2,
                  {"16 GPUs on 2 nodes", "pass Inside a node 2 nodes: 840.0 GB/s", "pass Each rail 8 rails: 47.0 GB/s",
                   "pass All together all GPUs: 376.0 GB/s", "(0+8 0+8)"});
    EXPECT_THAT(file("results.jsonl"), HasSubstr("(7+1 7+1)"));
    EXPECT_THAT(file("results.jsonl"), HasSubstr(",8589934592]"));
}

TEST_F(Acceptance, AGpuThatCrashesOrHangsFailsAlone) {
    for (const auto& [kind, message] :
         {std::pair{"crash", "its process ended with status 3"}, std::pair{"hang", "the GPU hung"}}) {
        std::filesystem::remove_all(folder.path("out"));
        expect_answer(run(command("accept --quick --watchdog 1"), {"GPUS=2", concat("GPU_1=", kind)}), 1,
                      {concat("FAIL Burn 127.0.0.1 GPU 1: stopped after 19 s: ", message),
                       "pass Burn 127.0.0.1 GPU 0: 60 s", "one of its GPUs stopped during the burn"});
    }
}

TEST_F(Acceptance, NoSignalLosesWhatWasMeasured) {
    for (const std::string signal : {"INT", "TERM", "KILL"}) {
        std::filesystem::remove_all(folder.path("out"));
        const std::string script = concat("(until grep -qs Z,30, ", folder.path("out/gpus/*"),
                                          "; do kill -0 $$ || exit; sleep 0.05; done; kill -", signal, " $$) & exec ",
                                          join(command("accept --duration 10m"), " "));
        const Outcome outcome = run({"sh", "-c", script}, {"GPUS=2", "PACE_MS=5"});
        const Words parts{"not tested Burn", "interrupted after", "2 GPUs: 1500 TFLOPS",
                          "the job ended before this test", "Verdict INCOMPLETE"};
        signal == "KILL" ? void() : expect_answer(outcome, 2, parts);
        expect_answer(explain(), 2, parts);
    }
}

TEST_F(Acceptance, TheFirstReleasesFilesStillOpenAndTheirTextStaysText) {
    const std::string saved = read_file(source_folder() / "tests/burn/schema1.jsonl");
    expect_answer(run({"fabmark", "explain", source_folder() / "tests/burn/schema1.jsonl"}), 1,
                  {"4 GPUs on 2 nodes, BF16 products of size 16384 for 5 s",
                   "node1 GPU 1 1500.0 - 70 990 1500 0 power cap", "pass Products 4 GPUs: 0 wrong of 850",
                   "(burn.review_lag in ours.toml)", "pass Temperature 4 GPUs: 70 C expected under 90 C",
                   "85% of 1000 W", "90% of 1965 MHz", "pass ECC", "FAIL Each rail rail 1: 23.5 GB/s",
                   "2 rails: RDMA with GPUDirect (IB)", "all GPUs: 94.0 GB/s expected 80.0 GB/s"});
    const std::string hostile = folder.write("a.jsonl", replaced(saved, "node0", "<i>'`\\n"));
    ASSERT_EQ(run({"fabmark", "report", hostile, "-o", folder.path("a.html")}).status, 0);
    EXPECT_THAT(read_file(folder.path("a.html")),
                ::testing::AllOf(HasSubstr("&#60;i&#62;"), Not(HasSubstr("<i>")), HasSubstr("<svg")));
    expect_answer(run({"fabmark", "explain", folder.write("b.jsonl", replaced(saved, "\"TFLOPS\":", "\"TFLOPS\":-"))}),
                  2, {"b.jsonl:", "no negative TFLOPS"});
    expect_answer(run({"fabmark", "explain", folder.write("c.jsonl", replaced(saved, "\"rail\"", "\"Rail\""))}), 2,
                  {"c.jsonl:", "stage must be one of node, rail, all"});
}

TEST_F(Acceptance, TheSbatchExampleRunsUnderSlurm) {
    const std::filesystem::path bin = folder.path("bin");
    std::filesystem::create_directory(bin);
    std::filesystem::create_symlink(stand_in(), bin / "fabmark");
    const std::string script =
        concat("cd ", folder.path(), "; PATH=$PWD/bin:$PATH SLURM_MPI_TYPE=", launcher_is_mpich() ? "pmi2" : "pmix",
               " sbatch --nodes=1 --ntasks-per-node=2 --gpus-per-node=0 ",
               (source_folder() / "examples/accept.sbatch").string(),
               " --quick; while squeue -h | grep -q .; do sleep 0.1; done; cat accept-1.log");
    const Outcome outcome =
        run({source_folder() / "tests/support/slurm", "sh", "-c", script}, {"GPUS=2", "NODE_RANKS=2"});
    if (outcome.status == 77) {
        GTEST_SKIP() << "needs slurm-wlm, munge, and the right to make namespaces";
    }
    expect_words(outcome.out, {"2 GPUs on 1 node", "pass Throughput", "# Done: INCOMPLETE; see accept-1/report.html"});
}

class OnAGpu : public Acceptance {
  protected:
    void SetUp() override {
        if (const std::string reason = error_of(accelerator_count); !reason.empty()) {
            GTEST_SKIP() << reason;
        }
        if (!std::filesystem::exists(build_folder() / "fabmark-burn")) {
            GTEST_SKIP() << "this build has no cuBLAS";
        }
    }

    Outcome burn(const std::string& arguments, const std::string& fault = "") {
        std::filesystem::remove_all(folder.path("out"));
        return run(command("burn --duration 1 " + arguments, "fabmark"),
                   {"CUDA_VISIBLE_DEVICES=0", preload("cuda_faults"), "FAULT=" + fault});
    }
};

TEST_F(OnAGpu, EachTypeIsRightAndAConstantErrorIsCaught) {
    for (const std::string type : {"bf16", "fp16", "tf32", "fp8"}) {
        const Outcome outcome = burn("--size 1040 --type " + type);
        // GPUs before Ada have no FP8.
        if (type != "fp8" || !contains(outcome.out, "cuBLAS has no")) {
            expect_answer(outcome, 2, {"pass Products"});
            expect_answer(burn("--size 1040 --type " + type, "always 1"), 1,
                          {"FAIL Products", "reference in 2 elements"});
        }
    }
}

TEST_F(OnAGpu, OneWrongBitOneLostProductAndACrashFail) {
    expect_answer(burn("--size 4096", "once 500"), 1, {"FAIL Products", "1 wrong of"});
    expect_answer(burn("--size 4096", "skip 500"), 1, {"FAIL Products", "1 wrong of"});
    expect_answer(burn("--size 4096", "crash 500"), 1, {"FAIL Burn", "stopped after"});
}

}  // namespace
}  // namespace fabmark::testing
