// What Fabmark concludes about the machine, from made-up ones.

#include <malloc.h>

#include "tests/support/errors.hpp"
#include "util/measure/roll_call.hpp"
#include "util/memory/available.hpp"
#include "util/memory/budget.hpp"
#include "util/result/csv.hpp"
#include "util/result/settings.hpp"
#include "util/topology/placement.hpp"

namespace fabmark::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Sharing, OfCoresIsFoundOnlyWhereRanksOutnumberThem) {
    EXPECT_THAT(ranks_sharing_cores({{"a", "0"}, {"a", "1"}, {"b", "0"}}), IsEmpty());
    EXPECT_THAT(ranks_sharing_cores({{"a", "0-1"}, {"a", "0-1"}}), IsEmpty());
    EXPECT_THAT(ranks_sharing_cores({{"a", "3"}, {"a", "1"}, {"a", "3"}}), ElementsAre(0, 2));
    EXPECT_THAT(ranks_sharing_cores({{"a", "0"}, {"a", "1"}, {"a", "0-1"}}), ElementsAre(0, 1, 2));
}

TEST(Sharing, OfAGpuGoesByUuid) {
    EXPECT_THAT(ranks_sharing_gpu({{"a", "0", "GPU-1"}, {"a", "1", "GPU-2"}, {"a", "2"}, {"a", "3"}}), IsEmpty());
    EXPECT_THAT(remarks_on_sharing({{"a", "0", "GPU-1"}, {"a", "1", "GPU-1"}}),
                ElementsAre(HasSubstr("ranks 0-1 share GPU-1")));
}

TEST(Budget, CountsAllRanksOfANodeAndOfAGpu) {
    const Claim host{"a", "", false, {60}, 100};
    const Claim other_node{"b", "", false, {60}, 100};
    EXPECT_EQ(find_shortage({host, other_node}), "");
    EXPECT_THAT(find_shortage({host, host}),
                HasSubstr("host memory on a: 120 bytes are needed by 2 ranks, and 100 are free"));
    const Claim gpu{"a", "GPU-1", false, {0, 60}, 10, 100};
    const Claim other_gpu{"a", "GPU-2", false, {0, 60}, 10, 100};
    EXPECT_EQ(find_shortage({gpu, other_gpu}), "");
    EXPECT_THAT(find_shortage({gpu, gpu}), HasSubstr("memory of GPU-1 on a: 120"));
}

TEST(Budget, TakesUnifiedMemoryAsOnePool) {
    EXPECT_THAT(find_shortage({{"a", "GPU-1", true, {50, 60}, 100, 100}}), HasSubstr("host memory on a: 110"));
    EXPECT_THAT(find_shortage({{"a", "GPU-1", false, {0, 0, 200}, 1000, 100}}), HasSubstr("memory of GPU-1"));
}

TEST(Budget, RespectsEveryEnclosingCgroup) {
    TempFolder root;
    root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 1000 kB\n");
    root.write("proc/self/cgroup", "0::/job/step\n");
    EXPECT_EQ(available_host_bytes(root.path()), 1024000U);
    root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
    root.write("sys/fs/cgroup/job/memory.max", "500000\n");
    root.write("sys/fs/cgroup/job/memory.current", "100000\n");
    EXPECT_EQ(available_host_bytes(root.path()), 400000U);
    root.write("proc/self/cgroup", "4:memory:/slurm\n");
    root.write("sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", "300000\n");
    root.write("sys/fs/cgroup/memory/slurm/memory.usage_in_bytes", "1000\n");
    EXPECT_EQ(available_host_bytes(root.path()), 299000U);
}

TEST(RollCall, BlamesTheSilentThenTheBlockedThenTheLast) {
    const Words hosts{"a", "a", "b"};
    const Answer ahead{{5, 9}};
    const Answer behind{{5, 8}};
    const Answer blocked{{5, 9}, true};
    EXPECT_THAT(name_missing_ranks({behind, blocked, std::nullopt}, hosts), ::testing::EndsWith(": rank 2 on b"));
    EXPECT_THAT(name_missing_ranks({behind, blocked, ahead}, hosts), ::testing::EndsWith(": rank 1 on a"));
    EXPECT_THAT(name_missing_ranks({behind, ahead, behind}, hosts), ::testing::EndsWith(": rank 0 on a, rank 2 on b"));
    EXPECT_THAT(name_missing_ranks({ahead, ahead, ahead}, hosts), HasSubstr("All ranks wait at the same point"));
    EXPECT_THAT(name_missing_ranks({std::nullopt, blocked, std::nullopt}, hosts, Stage::ending),
                ::testing::EndsWith("wait): rank 1 on a"));
}

TEST(HostMemory, LeavesTheHeapToTheLibrary) {
    const auto heap_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
    const std::size_t before = heap_bytes();
    for (const std::uint64_t bytes : {0UL, 100UL, 1UL << 20}) {
        const Buffer buffer(host_memory(), bytes);
        EXPECT_EQ(heap_bytes(), before) << bytes;
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.start().data) % round_up_to_pages(1), 0U);
    }
}

TEST(Settings, AreRecordedByAllowList) {
    for (const char* name :
         {"NCCL_ALGO", "UCX_TLS", "OMPI_MCA_btl", "CUDA_VISIBLE_DEVICES", "NCCL_IB_PKEY", "MALLOC_TRIM_THRESHOLD_"}) {
        EXPECT_TRUE(is_recorded_setting(name)) << name;
    }
    for (const char* name :
         {"HOME", "HF_TOKEN", "NCCL_API_TOKEN", "CUDA_LICENSE_KEY", "OMPI_MCA_orte_precondition_transports"}) {
        EXPECT_FALSE(is_recorded_setting(name)) << name;
    }
}

TEST(Csv, KeepsTextAsText) {
    EXPECT_EQ(csv_text("plain"), "plain");
    EXPECT_EQ(csv_text("=1+1"), "'=1+1");
    EXPECT_EQ(csv_text("a,\"b\"\n"), "\"a,\"\"b\"\"\\x0a\"");
}

}  // namespace
}  // namespace fabmark::testing
