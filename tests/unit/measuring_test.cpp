// The stopping rule, the statistics and the tables, on made-up times.

#include <gmock/gmock.h>

#include <functional>
#include <numeric>
#include <thread>

#include "tests/support/lone_team.hpp"
#include "util/measure/loops.hpp"
#include "util/result/osu_table.hpp"
#include "util/result/remarks.hpp"
#include "util/stats/stats.hpp"

namespace fabmark {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::LoneTeam;

class ScriptedCase final : public Case {
  public:
    explicit ScriptedCase(std::function<double(std::uint64_t)> seconds) : seconds_(std::move(seconds)) {}

    [[nodiscard]] Work work() const override { return {}; }
    std::optional<Mismatch> check(std::uint64_t /*seed*/, bool /*thorough*/) override { return std::nullopt; }

    void run(const Batch& batch) override {
        batch_start = iterations;
        iterations += batch.untimed;
        for (double& sample : batch.seconds) {
            sample = seconds_(iterations++);
        }
    }

    std::uint64_t iterations = 0;
    std::uint64_t batch_start = 0;

  private:
    std::function<double(std::uint64_t)> seconds_;
};

LoneTeam team;

Summary measure(const std::function<double(std::uint64_t)>& seconds, const Schedule& schedule) {
    ScriptedCase scripted(seconds);
    Summary summary = summarize(team, {}, time_case(team, scripted, schedule), {50, 99});
    EXPECT_EQ(scripted.iterations, summary.iterations + summary.warmup);
    return summary;
}

constexpr Counts usual{1000, 10};

double steady(std::uint64_t /*iteration*/) { return 1e-4; }

TEST(StoppingRule, ObeysGivenCountsExactly) {
    for (const std::uint64_t timed : {1U, 7U, 101U, 2500000U}) {
        for (const std::uint64_t warmup : {0U, 1U, 100U, 5000U}) {
            const Summary summary = measure(steady, {usual, timed, warmup});
            EXPECT_EQ(summary.iterations, timed);
            EXPECT_EQ(summary.warmup, warmup);
        }
    }
}

TEST(StoppingRule, StopsEarlyOnlyWhenTheAnswerIsSteady) {
    EXPECT_EQ(measure(steady, {usual}).iterations, 100U);
    EXPECT_EQ(measure([](std::uint64_t i) { return 1e-6 * static_cast<double>(i * i); }, {usual}).iterations, 1000U);
    EXPECT_EQ(measure(steady, {.usual = usual, .wants_tails = true}).iterations, 1000U);
}

TEST(StoppingRule, LeavesASlowStartOutOfTheFigure) {
    const auto cooling = [](std::uint64_t i) {
        return 1e-3 * (1 + 8.0 / static_cast<double>(1U << std::min<std::uint64_t>(i / 2, 30)));
    };
    EXPECT_NEAR(measure(cooling, {usual}).ranks.mean_s, 1e-3, 0.01e-3);
}

TEST(StoppingRule, LeavesOutTheFirstIterationAfterEachPause) {
    ScriptedCase scripted([&](std::uint64_t i) {
        // The pace is that of the wall clock.
        std::this_thread::sleep_for(std::chrono::microseconds(300));
        return i == scripted.batch_start ? 0.01 : 0.02 * static_cast<double>(1 + i % 2);
    });
    const Samples samples = time_case(team, scripted, {.usual = {20, 2}});
    EXPECT_GT(samples.slowest_s.size(), 4U) << "more than one batch";
    EXPECT_THAT(samples.slowest_s, ::testing::Each(::testing::Ge(0.02)));
    EXPECT_EQ(scripted.iterations, samples.warmup + samples.slowest_s.size());
}

TEST(Loops, GiveEachIterationOneSampleAndLoseNoTime) {
    const auto spin = [] {
        for (const Instant start = now(); seconds_since(start) < 50e-6;) {
        }
    };
    std::vector<double> seconds(20);
    std::size_t group = 1;
    const auto expect_each_at_least = [&](double least_s) {
        EXPECT_GE(*std::min_element(seconds.begin(), seconds.end()), least_s);
        std::fill(seconds.begin(), seconds.end(), 0);
    };
    time_back_to_back({0, seconds}, spin, spin);
    expect_each_at_least(100e-6);
    time_in_groups({0, seconds}, group, spin);
    expect_each_at_least(50e-6);
    int calls = 0;
    group = 8;
    time_in_groups({3, seconds}, group, [&] { ++calls; });
    EXPECT_EQ(calls, 23);
}

TEST(Statistics, PercentilesAreByNearestRank) {
    std::vector<double> values(1000);
    std::iota(values.rbegin(), values.rend(), 1);
    EXPECT_EQ(stats::percentile(values, 0), 1);
    EXPECT_EQ(stats::percentile(values, 50), 500);
    EXPECT_EQ(stats::percentile(values, 99.9), 999);
    EXPECT_EQ(stats::percentile(values, 99.95), 1000);
    EXPECT_THAT(measure(steady, {usual, 1, 0}).tails_s, ElementsAre(1e-4, 1e-4));
}

TEST(Statistics, AStallShowsInTheTailAndInARemark) {
    const Summary summary = measure([](std::uint64_t i) { return i == 20 ? 10e-3 : 1e-6; }, {usual, 50, 0});
    EXPECT_THAT(summary.tails_s, ElementsAre(1e-6, 10e-3));
    EXPECT_THAT(remarks_on({{.count = 8}, {}, summary}, team, "At 8 bytes"),
                ElementsAre("At 8 bytes, 1 of 50 iterations stalled, the longest for 10000.00 us, and moved the mean; "
                            "the median is 1.00 us."));
    EXPECT_TRUE(remarks_on({{}, {}, measure(steady, {usual})}, team, "At 8 bytes").empty());
}

TEST(Statistics, ASlowRankIsNamed) {
    const Summary summary{.ranks = {501e-6, 1e-6, 1001e-6, 1, 2}, .median_s = 1001e-6};
    EXPECT_THAT(remarks_on({{}, {}, summary}, team, "At 8 bytes"),
                ElementsAre(HasSubstr("rank 1 on far was slow: 1001.00 us")));
}

TEST(Statistics, AStallInTheBaselineIsNotOverlap) {
    const auto percent = [](double wait_s) {
        Samples samples{std::vector<double>(50, 1e-4), 1,
                        std::vector<Phases>(50, {.pure = 1e-4, .compute = 1e-4, .wait = wait_s})};
        samples.own_phases[7].pure = 10e-3;
        return summarize(team, {.overlaps = true}, samples, {}).overlap.value().percent;
    };
    EXPECT_EQ(percent(1e-4), 0);
    EXPECT_NEAR(percent(0.25e-4), 75, 1e-9);
}

Row sample_row(std::uint64_t bytes) {
    return {{.count = bytes},
            {.message_bytes = bytes, .messages = 64},
            {.iterations = 10, .ranks = {2e-6, 1e-6, 3e-6}, .tails_s = {4e-6}},
            Validation::pass};
}

TEST(Table, HasTheColumnsOfOmbInTheirOrder) {
    const Options options{.percentiles = {99.9}, .full = true, .thorough_check = true, .accelerator = "cuda"};
    OsuTable table({.title = "MPI@ X Test", .widens_with_full = true}, {}, options);
    EXPECT_EQ(table.add(sample_row(8)),
              "\n# OSU MPI-CUDA X Test v7.5.2\n# Datatype: MPI_CHAR.\n"
              "# Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations        Validation P99.9 "
              "Tail Lat(us)\n"
              "8                       2.00              1.00              3.00          10              Pass          "
              "    4.00\n");
}

TEST(Table, GivesTheSlowEndOfBandwidthAndKeepsWideFieldsApart) {
    const Options options{.percentiles = {99}};
    OsuTable table({.figure = Figure::message_rate}, {}, options);
    EXPECT_THAT(table.add(sample_row(8)),
                HasSubstr("8                     256.00       32000000.00            128.00\n"));
    EXPECT_EQ(table.add(sample_row(1ULL << 40)),
              "1099511627776 35184372088832.00       32000000.00 17592186044416.00\n");
}

TEST(Table, PrintsNoFigureForWrongDataUnlessItCanMarkIt) {
    Row row = sample_row(8);
    row.validation = Validation::fail;
    const Options options;
    OsuTable table({}, {}, options);
    EXPECT_EQ(table.add(row), "");
    EXPECT_EQ(table.finish("x"), "DATA VALIDATION ERROR: x exited with status 1 on message size 8.\n");
}

}  // namespace
}  // namespace fabmark
