// Each back end that is built, on whatever device it finds, and PAPI's counters.

#include <algorithm>
#include <random>

#include "config.h"
#include "tests/support/errors.hpp"
#include "util/measure/counters.hpp"
#include "util/memory/accelerator.hpp"
#include "util/options/osu_values.hpp"
#include "util/validate/host_content.hpp"

namespace fabmark::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// Debian's Open MPI switches off the component that can make a window where ranks may not read each other's memory.
constexpr const char* any_window = "OMPI_MCA_osc=^ucx";

const Words all_back_ends{"cuda", "rocm", "sycl", "openacc"};

class BackEnds : public ::testing::TestWithParam<std::string> {
  protected:
    void SetUp() override {
        if (const auto reason = error_of([] { find_back_end(GetParam()).count(); }); !reason.empty()) {
            GTEST_SKIP() << reason;
        }
        gpu_ = find_back_end(GetParam()).open(0);
    }

    static Outcome on(int ranks, const std::string& command, const Words& environment = {}) {
        return launch(ranks, words_of(command + " -d " + GetParam()), environment);
    }

    std::unique_ptr<Accelerator> gpu_;
};

Content random_content(std::mt19937& random) {
    Content content{.type = static_cast<DataType>(random() % 12),
                    .reduction = static_cast<Reduction>(random() % 2 == 0 ? random() % 2 : random() % 7),
                    .ranks = 2 + static_cast<int>(random() % 100),
                    .seed = random(),
                    .poisoned = random() % 4 == 0};
    content.source = content.reduction != Reduction::none && random() % 2 == 0 ? all_ranks : 1;
    return content;
}

// The host's code is written apart from the kernels, so each checks the other.
TEST_P(BackEnds, KernelsWriteAndCompareAsTheHostDoes) {
    constexpr std::size_t room = 20000;
    Memory& memory = gpu_->memory(Place::device);
    const Buffer buffer(memory, room);
    const std::vector<std::uint8_t> sent{1, 1, 0, 1, 0, 0, 1};
    const Buffer flags(memory, sent.size());
    memory.copy(flags.start().data, sent.data(), sent.size());
    std::mt19937 random(8);
    for (int round = 0; round < 300; ++round) {
        SCOPED_TRACE(round);
        Content content = random_content(random);
        const std::size_t offset = round % 2 == 0 ? 16 : random() % 40;
        const std::size_t bytes = random() % (round % 3 == 0 ? 40 : room - 80);
        if (round % 5 == 0) {
            content.gaps = {sent.data(), sent.size(), 7};
        }
        Content on_device = content;
        on_device.gaps.sent = reinterpret_cast<const std::uint8_t*>(flags.start().data);
        const std::span block(buffer.start().data + offset, bytes);

        std::vector<std::byte> expected(room, std::byte{0x5a});
        std::vector<std::byte> actual(room);
        memory.copy(buffer.start().data, expected.data(), room);
        write_on_host({&expected[offset], bytes}, content);
        memory.write(block, on_device);
        memory.finish_writes();
        memory.copy(actual.data(), buffer.start().data, room);
        ASSERT_TRUE(actual == expected);
        ASSERT_TRUE(memory.holds(block, on_device));

        for (std::size_t flips = bytes == 0 ? 0 : 1 + random() % 9; flips > 0; --flips) {
            actual[offset + (flips == 1 && round % 4 == 0 ? bytes - 1 : random() % bytes)] ^= std::byte{0x10};
        }
        memory.copy(buffer.start().data, actual.data(), room);
        const Differences wanted = differences_on_host({&actual[offset], bytes}, content);
        const Differences found = memory.differences(block, on_device);
        ASSERT_EQ(found.elements, wanted.elements);
        ASSERT_EQ(found.first_offset, wanted.first_offset);
        ASSERT_EQ(memory.holds(block, on_device), wanted.elements == 0);
    }
}

TEST_P(BackEnds, TheBusyLoopComputes) {
    Memory& memory = gpu_->memory(Place::device);
    std::vector<float> numbers(32, 100);
    const std::size_t bytes = numbers.size() * sizeof(float);
    const Buffer array(memory, bytes);
    memory.copy(array.start().data, numbers.data(), bytes);
    gpu_->start_work({array.start().data, bytes}, 0.01);
    gpu_->finish_work();
    memory.copy(numbers.data(), array.start().data, bytes);
    EXPECT_THAT(numbers, ::testing::Each(::testing::FloatEq(2)));
}

// Any MPI library can reach these buffers. tests/launch/gpu_test.cpp runs the programs on a GPU.
class StandIns : public BackEnds {
  protected:
    void SetUp() override {
        BackEnds::SetUp();
        if (!IsSkipped() && !gpu_->info().is_cpu) {
            GTEST_SKIP() << "the device is a GPU";
        }
    }
};

TEST_P(StandIns, EveryFamilyPassesAndSaysThatNoGpuWasMeasured) {
    const TempFolder folder;
    const Outcome outcome =
        launch(2,
               words_of(concat("fabmark run osu_latency osu_bibw_p osu_allreduce osu_alltoallw "
                               "osu_iallgather osu_put_bw osu_acc_latency -m 5001:50K -i 2 -x 1 -c -r both --results ",
                               folder.path("r.jsonl"), " -d ", GetParam(), " -- D D")),
               {any_window});
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("7 passed"), HasSubstr("# OSU MPI-" + upper(GetParam()) + " Latency Test"),
                                   HasSubstr("# The CPU stands in for a GPU on ranks 0-1")))
        << outcome;
    EXPECT_THAT(read_file(folder.path("r.jsonl")),
                AllOf(HasSubstr(R"("back_end":")" + GetParam()), HasSubstr('"' + GetParam() + R"(":")"),
                      HasSubstr(gpu_->info().name), Not(HasSubstr(R"("buffers":"host)"))));
}

TEST_P(StandIns, ManagedBuffersPassOrAreRefused) {
    const Outcome outcome = on(2, "osu_latency -m 100:200K -D vect:7:3 -i 2 -x 1 -c MD MH");
    if (find_back_end(GetParam()).has_managed_memory) {
        EXPECT_EQ(outcome.status, 0) << outcome;
        EXPECT_EQ(outcome.rows().size(), 12U) << outcome;
    } else {
        expect_refusal(outcome, {"has no managed memory"});
    }
}

TEST_P(StandIns, InjectedFaultsAreCaught) {
    for (const std::string kind : {"last_byte", "dropped"}) {
        const Outcome outcome =
            launch(2,
                   words_of("fabmark run osu_latency osu_bw osu_allreduce osu_alltoall -m 100004:100004 -i 1 -x 0 -d " +
                            GetParam() + " -- D D"),
                   {preload("intercept"), "FAULT=rank=1,kind=" + kind});
        EXPECT_EQ(outcome.status, 1) << outcome;
        const std::string offset = kind == "dropped" ? "0" : "(100003|100000|200007)";
        EXPECT_THAT(outcome.errors(),
                    AllOf(::testing::SizeIs(4), ::testing::Each(ContainsRegex("rank 1 on .* offset " + offset + ": "))))
            << outcome;
    }
}

const auto by_name = [](const auto& parameter) { return parameter.param; };
INSTANTIATE_TEST_SUITE_P(BackEnd, BackEnds, ::testing::ValuesIn(all_back_ends), by_name);
INSTANTIATE_TEST_SUITE_P(BackEnd, StandIns, ::testing::Values("sycl", "openacc"), by_name);

TEST(BackEnd, OneThatIsNotBuiltOrHasNoGpuIsRefusedWithTheReason) {
    for (const std::string& name : all_back_ends) {
        if (!error_of([&] { find_back_end(name); }).empty()) {
            expect_refusal(run({"osu_allreduce", "-d", name}), {"configure it with --enable-" + name});
        } else if (!error_of(find_back_end(name).count).empty()) {
            expect_refusal(launch(2, {"osu_allreduce", "-d", name}), {"no usable GPU", "_DEVICE"});
        }
    }
}

#ifdef HAVE_RCCL
TEST(BackEnd, RcclProgramsCarryItsName) {
    EXPECT_THAT(run({"osu_xccl_allreduce", "-v"}).out, StartsWith("# OSU RCCL-ROCM Allreduce Latency Test"));
    expect_refusal(launch(2, {"osu_xccl_bw"}, {"HIP_VISIBLE_DEVICES=-1"}), {"no usable GPU", "ROCR_VISIBLE_DEVICES"});
}
#endif

// The events, then the file.
Words counters_of(const std::string& text) {
    Options options;
    read_counters(
        text, [](const std::string& name) { return name == "INST:ANY" || name == "p::CLOCK:u"; }, options);
    options.counter_events.push_back(options.counter_path);
    return options.counter_events;
}

TEST(Papi, TheFileIsToldFromTheColonsOfEvents) {
    std::mt19937 random(8);
    const Words events{"PAPI_TOT_CYC", "p::CLOCK", "p::CLOCK:u", "p::CLOCK:k=0", "INST:ANY", "ib:::mlx5_0_1:rx=1"};
    const Words files{"papi_output.out", "out", "/tmp/a b.txt", "./ANY"};
    for (int round = 0; round < 200; ++round) {
        Words wanted;
        std::sample(events.begin(), events.end(), std::back_inserter(wanted), 1 + random() % 3, random);
        std::shuffle(wanted.begin(), wanted.end(), random);
        const std::string& file = files[random() % files.size()];
        const std::string text = join(wanted, round % 2 == 0 ? "," : ", ") + (file == files[0] ? "" : ':' + file);
        wanted.push_back(file);
        EXPECT_EQ(counters_of(text), wanted) << text;
    }
    for (const char* text : {"", ",", "A,,B", ":out", "PAPI_TOT_CYC:", "p::CLOCK:", "PAPI_TOT_CYC:a,b"}) {
        EXPECT_THAT(error_of([&] { counters_of(text); }), HasSubstr("expected EVENT")) << text;
    }
}

TEST(Papi, StoredCountsStillOpen) {
    for (const char* name : {"counters.jsonl", "counters.csv"}) {
        const Outcome outcome = run({"fabmark", "explain", source_folder() / "tests/backends" / name});
        EXPECT_THAT(outcome.out, AllOf(HasSubstr("osu_latency"), ContainsRegex("0.(59|6)[0-9]* us"))) << outcome;
        EXPECT_EQ(outcome.err, "") << outcome;
    }
}

TEST(Papi, ABuildWithoutItNamesTheFlag) {
    if (error_of(require_papi).empty()) {
        GTEST_SKIP() << "this build has PAPI";
    }
    expect_refusal(run(words_of("osu_latency -P PAPI_TOT_CYC")), {"configure it with --enable-papi"});
}

class PapiCounts : public ::testing::Test {
  protected:
    void SetUp() override {
        if (const auto reason = error_of([] { const Counters trial({"perf::TASK-CLOCK"}); }); !reason.empty()) {
            GTEST_SKIP() << reason;
        }
    }

    Outcome count(const std::string& program, const std::string& options, const Words& environment = {}) {
        return launch(2, words_of(concat(program, " -P perf::TASK-CLOCK,perf::PAGE-FAULTS:", path_, ' ', options)),
                      environment);
    }

    TempFolder folder_;
    std::string path_ = folder_.path("counts");
};

TEST_F(PapiCounts, GoToOmbsFileAndTheResults) {
    folder_.write("counts", "Size: 77\n");
    const Outcome outcome = count("osu_allreduce", "-m 4:8 --results " + folder_.path("r.jsonl"));
    ASSERT_THAT(outcome.sizes(), ElementsAre("4", "8")) << outcome;
    const Words lines = split(read_file(path_), '\n');
    ASSERT_EQ(lines.size(), 15U);
    EXPECT_THAT(Words(lines.begin(), lines.begin() + 8),
                ElementsAre("Size: 4", ">>" + std::string(63, '=') + ">>",
                            "PAPI Event Name               Rank:0            Rank:1",
                            AllOf(::testing::MatchesRegex("perf::TASK-CLOCK( +[1-9][0-9]*){2}"), ::testing::SizeIs(54)),
                            StartsWith("perf::PAGE-FAULTS "), "##" + std::string(63, '=') + "##", "", "Size: 8"));
    const Words clock = words_of(lines[10]);
    EXPECT_THAT(read_file(folder_.path("r.jsonl")),
                HasSubstr(concat(R"("counters":{"perf::TASK-CLOCK":[)", clock[1], ',', clock[2], "],")));
}

// A thread cannot use more of a core than the time that passes, however busy the machine is.
TEST_F(PapiCounts, LeaveOutTheWarmUpAndTheChecks) {
    const Outcome outcome = count("osu_latency", "-m 1M:1M -x 2000 -i 20 -c");
    ASSERT_EQ(outcome.rows().size(), 1U) << outcome;
    const double timed_ns = 2 * 20 * 1e3 * std::stod(outcome.rows()[0][1]);
    const double counted_ns = std::stod(words_of(split(read_file(path_), '\n').at(3)).at(1));
    EXPECT_GT(counted_ns, 0);
    EXPECT_LT(counted_ns, 1.2 * timed_ns + 200e3);
}

TEST_F(PapiCounts, OfManyTestsAddUpInOneFile) {
    const Outcome outcome =
        count("fabmark run osu_bw osu_ibcast osu_get_latency", "-m 8:8 -i 5 --results " + folder_.path("r.csv"));
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(count("osu_latency_mt", "-m 1 -i 2").out, HasSubstr("# -P counts nothing here"));
    EXPECT_THAT(read_file(path_), ContainsRegex("^Test: osu_bw\nSize: 8.*Test: osu_ibcast\n.*Test: osu_get_latency\n"));
    EXPECT_THAT(read_file(folder_.path("r.csv")), ContainsRegex(R"(osu_bw,.*,"\{""perf::TASK-CLOCK"":\[[1-9])"));
}

TEST_F(PapiCounts, AMistakeLosesNoFile) {
    folder_.write("counts", "Size: 77\n");
    expect_refusal(launch(2, {"osu_latency", "-P", "PAPI_TOT_CYCLES:" + path_}), {"cannot count 'PAPI_TOT_CYCLES'"});
    expect_refusal(count("osu_latency", "--results " + folder_.path("no/such")), {"cannot write"});
    EXPECT_EQ(read_file(path_), "Size: 77\n");
    folder_.write("counts", "my notes\n");
    expect_refusal(count("osu_latency", ""), {"something other than PAPI counts"});
    EXPECT_EQ(read_file(path_), "my notes\n");
}

TEST_F(PapiCounts, ACsvFileWithoutTheirColumnGoesOnWithoutIt) {
    const std::string before = read_file(source_folder() / "tests/command/fixtures/schema1.csv");
    const std::string path = folder_.write("old.csv", before);
    expect_refusal(count("osu_latency", "-m 1 --results " + path), {"no column for the counts"});
    EXPECT_EQ(read_file(path), before);
    EXPECT_EQ(launch(2, {"osu_bw", "-m", "1", "--results", path}).status, 0);
    const Outcome outcome = run({"fabmark", "explain", path});
    EXPECT_THAT(outcome.out, HasSubstr("osu_bw")) << outcome;
    EXPECT_EQ(outcome.err, "");
}

}  // namespace
}  // namespace fabmark::testing
