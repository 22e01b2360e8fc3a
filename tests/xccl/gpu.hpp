#pragma once

#include "tests/support/errors.hpp"
#include "util/memory/accelerator.hpp"
#include "xccl/runtime/api.hpp"

namespace fabmark::testing {

// Runs NCCL programs on however few GPUs there are.
class Nccl : public ::testing::Test {
  protected:
    void SetUp() override {
        if (const std::string reason = error_of(accelerator_count); !reason.empty()) {
            GTEST_SKIP() << reason;
        }
    }

    // Each rank poses as a node of its own, which lets it share a GPU. The nodes talk over loopback.
    static Outcome on_nodes(int ranks, const std::string& command, Words environment = {}) {
        Words words{"sh", "-c", R"(NCCL_HOSTID=node$$ exec "$@")", "sh"};
        const Words own = words_of(command);
        words.insert(words.end(), own.begin(), own.end());
        environment.insert(environment.end(), {"NCCL_SOCKET_IFNAME=lo", "NCCL_IB_DISABLE=1", "NCCL_NET=Socket"});
        return launch(ranks, words, environment);
    }

    // One process with `gpus` ranks.
    static bool can_hold(int gpus) {
        return accelerator_count() >= gpus || xccl::library_version() >= xccl::features::shared_gpus.version;
    }

    static Outcome in_one_process(const std::string& command, Words environment = {}) {
        environment.insert(environment.end(),
                           {"NCCL_MULTI_RANK_GPU_ENABLE=1", "NCCL_MAX_CTAS=4", "NCCL_SOCKET_IFNAME=lo"});
        return run(words_of(command), environment);
    }
};

// Every row has both placements checked and right, and the footer agrees.
inline void expect_clean_table(const Outcome& outcome, std::size_t rows) {
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.rows().size(), rows) << outcome;
    for (const Words& row : outcome.rows()) {
        ASSERT_EQ(row.size(), 13U) << outcome;
        EXPECT_EQ(row[8] + row[12], "00") << outcome;
    }
    EXPECT_THAT(outcome.out, ::testing::HasSubstr("# Out of bounds values : 0 OK\n")) << outcome;
    EXPECT_THAT(outcome.out, ::testing::Not(::testing::HasSubstr("failure"))) << outcome;
}

// One message that has `part`, no rows, and the words that CloudAI takes for a failure.
inline void expect_perf_refusal(const Outcome& outcome, int status, const std::string& part) {
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_TRUE(outcome.rows().empty()) << outcome;
    Words messages = split(outcome.err, '\n');
    std::erase_if(messages, [](const std::string& line) { return line.find("_perf: ") == std::string::npos; });
    EXPECT_THAT(messages, ::testing::ElementsAre(::testing::HasSubstr(part))) << outcome;
    EXPECT_THAT(outcome.out, ::testing::HasSubstr("Test failure")) << outcome;
}

}  // namespace fabmark::testing
