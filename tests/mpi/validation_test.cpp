#include <gtest/gtest.h>

#include "tests/mpi/harness.hpp"
#include "util/text.hpp"

namespace fabmark::testing {
namespace {

using mpi::Program;

// Threads that poll on a shared core wait for the scheduler at every message.
std::string quick(const Program& program) {
    return concat("-i 2 -x 1 ", takes_option(program, takes::window) ? "-W 3 " : "",
                  takes_option(program, takes::threads) ? "-t 1:1 " : "");
}

void expect_pass(const Program& program, const std::string& arguments) {
    EXPECT_TRUE(run_here(program, quick(program) + "-c " + arguments).passed) << program.name << ' ' << arguments;
}

TEST(Healthy, EveryProgramPassesAtEverySize) {
    for (const Program& program : runnable_programs()) {
        for (const char* sizes : {"-m 0:64", "-m 1001:2002", "-m 128K:128K"}) {
            expect_pass(program, sizes);
        }
    }
}

TEST(Healthy, EveryTypePasses) {
    for (const Program& program : runnable_programs()) {
        if (takes_option(program, takes::types)) {
            // Compare-and-swap takes no floats, and Open MPI 4.1 really crashes in it on 64 bits in shared memory.
            const char* wide =
                program.name == "osu_cas_latency" ? "" : ",mpi_int64_t,mpi_uint64_t,mpi_float,mpi_double";
            expect_pass(program, concat("-m 200:200 -T mpi_char,mpi_int", wide));
        }
    }
}

TEST(Healthy, EveryVariantPasses) {
    const std::string indexed = "-m 64:1024 -T mpi_int -D indx:" + file_with("20, 3\n2, 10\n29, 1\n");
    // As many edges enter each rank as leave it, or MPICH 4.0 really loses data in MPI_Neighbor_alltoallw.
    const std::string loops = "-m 24:24 -N graph:" + file_with("0,1\n0,1\n1,1\n1,0\n1,0\n");
    const std::vector<std::pair<unsigned, std::string>> variants{
        {takes::shapes, "-m 64:64 -D cont"},
        {takes::shapes, "-m 8:256 -D vect:12:5"},
        {takes::shapes, indexed},
        {takes::in_place, "-m 4:64 -l"},
        {takes::in_place | takes::shapes, "-m 64:64 -l -D vect:4:3"},
        {takes::root, "-m 40:40 -i 9 -k rotate"},
        {takes::root | takes::in_place, "-m 40:40 -i 9 -k rotate -l"},
        {takes::root, concat("-m 40:40 -r fixed:", job_size() - 1)},
        {takes::buffer_count, "-m 8:64 -b multiple"},
        {takes::test_calls, "-m 8:8 -t 3"},
        {takes::neighbors, loops},
        {takes::threads, "-m 8:8 -t 2:3"},
        {takes::pairs, "-m 8:8 -V -p 1"},
        {takes::types, "-m 8:8 -u 2"},
    };
    for (const Program& program : runnable_programs()) {
        for (const auto& [groups, arguments] : variants) {
            if ((program.syntax.groups & groups) == groups) {
                expect_pass(program, arguments);
            }
        }
    }
}

TEST(Healthy, OneWayEdgesPass) {
    for (const char* name : {"osu_neighbor_allgatherv", "osu_neighbor_alltoall", "osu_ineighbor_alltoallv"}) {
        EXPECT_TRUE(run_here(name, "-c -i 2 -m 24 -N graph:" + file_with("0,1\n")).passed) << name;
    }
}

TEST(Healthy, EveryWindowAndEpochPasses) {
    for (const Program& program : runnable_programs()) {
        for (const char* window : {"create", "allocate", "dynamic"}) {
            for (const std::string epoch : {"flush", "flush_local", "lock", "lock_all", "fence", "pscw"}) {
                const bool is_allowed = program.name != "osu_put_bibw" || epoch == "fence" || epoch == "pscw";
                if (takes_option(program, takes::epochs) && is_allowed) {
                    expect_pass(program, concat("-m 512:1K -T mpi_char,mpi_int -w ", window, " -s ", epoch));
                }
            }
        }
    }
}

// The options that make `victim` a rank that receives data.
std::string receiving_on(const Program& program, int victim) {
    if (takes_option(program, takes::root)) {
        return concat("-k fixed:", contains(program.name, "bcast") ? (victim + 1) % job_size() : victim);
    }
    return takes_option(program, takes::epochs) ? "-s fence" : "";
}

TEST(Faults, AreCaughtInEveryProgramOnTheFirstAndTheLastRank) {
    for (const Program& program : runnable_programs()) {
        if (!program.table.has_size) {
            continue;
        }
        for (const std::string kind : {"first_byte", "last_byte", "swapped", "dropped"}) {
            for (const int victim : {0, job_size() - 1}) {
                const Ran ran = run_here(
                    program, quick(program) + "-m 448:448 -T mpi_int " + receiving_on(program, victim), {kind, victim});
                // A window's sender receives one byte, which has no halves, and a one-sided window's target makes no
                // call.
                const bool may_miss = takes_option(program, takes::window) &&
                                      (takes_option(program, takes::epochs) ? victim == 1 : kind == "swapped");
                EXPECT_TRUE(ran.was_struck || may_miss) << program.name << ' ' << kind << ' ' << victim;
                EXPECT_EQ(ran.passed, !ran.was_struck) << program.name << ' ' << kind << ' ' << victim;
            }
        }
    }
}

TEST(Faults, AreCaughtInDerivedTypesAndInPlace) {
    for (const Program& program : runnable_programs()) {
        for (const char* kind : {"first_byte", "last_byte", "dropped"}) {
            if (takes_option(program, takes::shapes)) {
                EXPECT_FALSE(run_here(program, quick(program) + "-m 448:448 -D vect:7:3", {kind}).passed)
                    << program.name << ' ' << kind;
            }
            if (takes_option(program, takes::in_place)) {
                EXPECT_FALSE(run_here(program, quick(program) + "-m 448:448 -l", {kind}).passed)
                    << program.name << ' ' << kind;
            }
        }
    }
}

TEST(Faults, ThatOmbPassesAreCaughtWithAndWithoutTheFlag) {
    for (const std::string flag : {"", "-c "}) {
        EXPECT_FALSE(run_here("osu_allreduce", flag + "-m 4:4 -T mpi_float", {"off_by_0.9"}).passed);
        EXPECT_FALSE(run_here("osu_bcast", flag + "-m 4:4 -T mpi_float", {"off_by_0.9"}).passed);
        EXPECT_FALSE(run_here("osu_bcast", flag + "-m 2:2", {"reversed"}).passed);
        EXPECT_FALSE(run_here("osu_allreduce", flag + "-m 4:4", {"no_communication"}).passed);
        EXPECT_FALSE(run_here("osu_reduce_scatter", flag + "-m 64:64", {"last_byte", 1}).passed);
    }
    EXPECT_TRUE(run_here("osu_allreduce", "--no-check -m 4:4", {"no_communication"}).passed);
}

TEST(Faults, InOneCallOfTenAreCaughtWithTheFlag) {
    for (const char* name : {"osu_latency", "osu_bibw", "osu_allreduce", "osu_iallgather", "osu_get_bw"}) {
        for (std::uint64_t first = 0; first < 10 && is_runnable(name); ++first) {
            const Fault fault{.kind = "last_byte", .rank = 0, .first = first, .every = 10, .only_receives = true};
            EXPECT_FALSE(run_here(name, "-c -m 16K:16K", fault).passed) << name << ' ' << first;
        }
    }
}

TEST(Faults, InRestartedRequestsOrUnderOneRootAreCaughtWithoutTheFlag) {
    for (const Program& program : runnable_programs()) {
        if (contains(program.name, "_persistent") && program.table.has_size) {
            EXPECT_FALSE(
                run_here(program, quick(program) + "-m 448:448", {.kind = "last_byte", .only_restarts = true}).passed)
                << program.name;
        }
        for (int root = 0; takes_option(program, takes::root) && root < 2; ++root) {
            EXPECT_FALSE(
                run_here(program, "-i 7 -x 0 -m 448:448 -k rotate", {.kind = "last_byte", .peer = root}).passed)
                << program.name;
        }
    }
}

TEST(Faults, ABarrierThatDoesNotWaitIsCaught) {
    for (const char* name : {"osu_barrier", "osu_ibarrier", "osu_barrier_persistent"}) {
        EXPECT_FALSE(is_runnable(name) && run_here(name, "-c -i 500", {"no_barrier"}).passed) << name;
    }
}

}  // namespace
}  // namespace fabmark::testing
