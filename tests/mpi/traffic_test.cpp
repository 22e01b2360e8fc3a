// The calls and bytes that reach MPI, against OMB's definitions. A wrong pattern would validate itself.

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "tests/mpi/harness.hpp"
#include "util/text.hpp"

namespace fabmark::testing {
namespace {

using Bytes = std::pair<std::uint64_t, std::uint64_t>;  // sent, received
using Tally = std::map<std::string, std::pair<int, Bytes>>;

constexpr std::uint64_t size = 120;
const std::string five_iterations = "--no-check -m 120:120 -i 3 -x 2 ";

Tally tally(const Ran& ran) {
    Tally found;
    for (const Call& call : ran.with_data()) {
        auto& entry = found[call.name];
        entry = {entry.first + 1, {entry.second.first + call.sent_bytes, entry.second.second + call.received_bytes}};
    }
    return found;
}

std::pair<int, Bytes> times(int count, Bytes each) {
    return {count, {each.first * static_cast<std::uint64_t>(count), each.second * static_cast<std::uint64_t>(count)}};
}

std::map<std::string, Bytes> collective_bytes() {
    const auto ranks = static_cast<std::uint64_t>(job_size());
    const auto rank = static_cast<std::uint64_t>(own_rank());
    const std::uint64_t at_root = rank == 0 ? 1 : 0;
    const std::uint64_t neighbors = ranks == 2 ? 1 : 2;
    const std::uint64_t ints = size / 4;
    std::map<std::string, Bytes> bytes{
        {"allgather", {size, ranks * size}},
        {"alltoall", {ranks * size, ranks * size}},
        {"gather", {size, at_root * ranks * size}},
        {"scatter", {at_root * ranks * size, size}},
        {"neighbor_allgather", {size, neighbors * size}},
        {"neighbor_alltoall", {neighbors * size, neighbors * size}},
    };
    for (const auto& entry : std::map(bytes)) {
        bytes[entry.first + 'v'] = entry.second;
    }
    bytes.insert({{"alltoallw", bytes["alltoall"]},
                  {"neighbor_alltoallw", bytes["neighbor_alltoall"]},
                  {"allreduce", {size, size}},
                  {"bcast", {at_root * size, (1 - at_root) * size}},
                  {"reduce", {size, at_root * size}},
                  {"reduce_scatter", {size, 4 * (ints / ranks + (rank < ints % ranks ? 1 : 0))}},
                  {"reduce_scatter_block", {4 * ranks * (ints / ranks), 4 * (ints / ranks)}}});
    return bytes;
}

TEST(Traffic, OfEveryCollective) {
    for (const auto& [name, bytes] : collective_bytes()) {
        const std::string call = upper(name.substr(0, 1)) + name.substr(1);
        const Ran blocking = run_here("osu_" + name, five_iterations);
        EXPECT_EQ(tally(blocking), (Tally{{call, times(5, bytes)}}));
        EXPECT_EQ(blocking.named("Barrier").size(), 5U) << name;
        EXPECT_EQ(tally(run_here("osu_i" + name, five_iterations)), (Tally{{'I' + name, times(10, bytes)}}));
        if (is_runnable("osu_" + name + "_persistent")) {
            EXPECT_EQ(tally(run_here("osu_" + name + "_persistent", five_iterations)),
                      (Tally{{call + "_init", times(5, bytes)}}));
        }
    }
    EXPECT_EQ(run_here("osu_barrier", five_iterations).named("Barrier").size(), 5U);
    EXPECT_EQ(run_here("osu_ibarrier", five_iterations).named("Ibarrier").size(), 10U);
}

Tally window(bool sends, int partners = 1, const char* send = "Isend", const char* receive = "Irecv") {
    if (sends) {
        return {{send, times(5 * 64 * partners, {size, 0})}, {"Recv", times(5 * partners, {0, 1})}};
    }
    return {{receive, times(5 * 64 * partners, {0, size})}, {"Send", times(5 * partners, {1, 0})}};
}

Tally both_ways(int count, const char* send, const char* receive) {
    return {{send, times(count, {size, 0})}, {receive, times(count, {0, size})}};
}

// What turns an iteration's time into the figure: the latency is the time over `legs`, and the bandwidth is
// `messages` of `bytes` over the time.
struct Factors {
    int legs;
    int messages;
    std::uint64_t bytes = size;
};

void expect_factors(const Ran& ran, const Factors& expected, const std::string& what) {
    if (own_rank() == 0) {
        EXPECT_EQ(ran.work.legs, expected.legs) << what;
        EXPECT_EQ(ran.work.messages, expected.messages) << what;
        EXPECT_EQ(ran.work.message_bytes, expected.bytes) << what;
    }
}

TEST(Traffic, OfEveryPointToPointAndOneSidedProgram) {
    const bool first = own_rank() == 0;
    const int partners = first ? job_size() - 1 : 1;
    const auto from_first = [&](const char* call, int count, Bytes bytes) {
        return first ? Tally{{call, times(count, bytes)}} : Tally{};
    };
    const Factors round_trip{2, 0};
    const Factors one_access{1, 0};
    const auto windows = [](int count) { return Factors{1, count * 64}; };
    const std::map<std::string, std::pair<Tally, Factors>> expected{
        {"osu_latency", {both_ways(5, "Send", "Recv"), round_trip}},
        {"osu_latency_mp", {both_ways(5, "Send", "Recv"), round_trip}},
        {"osu_latency_mt", {both_ways(5, "Send", "Recv"), round_trip}},
        {"osu_multi_lat", {both_ways(5, "Send", "Recv"), round_trip}},
        {"osu_latency_persistent", {both_ways(5, "Send_init", "Recv_init"), round_trip}},
        {"osu_partitioned_latency", {both_ways(10, "Psend_init", "Precv_init"), round_trip}},
        {"osu_bw", {window(first), windows(1)}},
        {"osu_bw_persistent", {window(first, 1, "Send_init", "Recv_init"), windows(1)}},
        {"osu_mbw_mr", {window(own_rank() < job_size() / 2), windows(job_size() / 2)}},
        {"osu_bw_fan_out", {window(first, partners), windows(job_size() - 1)}},
        {"osu_bw_fan_in", {window(!first, partners), windows(job_size() - 1)}},
        {"osu_bibw", {both_ways(5 * 64, "Isend", "Irecv"), windows(2)}},
        {"osu_bibw_persistent", {both_ways(5 * 64, "Send_init", "Recv_init"), windows(2)}},
        {"osu_put_latency", {from_first("Put", 5, {size, 0}), one_access}},
        {"osu_get_latency", {from_first("Get", 5, {0, size}), one_access}},
        {"osu_acc_latency", {from_first("Accumulate", 5, {size, 0}), one_access}},
        {"osu_get_acc_latency", {from_first("Get_accumulate", 5, {size, size}), one_access}},
        {"osu_fop_latency", {from_first("Fetch_and_op", 5, {1, 1}), {1, 0, 1}}},
        {"osu_cas_latency", {from_first("Compare_and_swap", 5, {1, 1}), {1, 0, 1}}},
        {"osu_put_bw", {from_first("Put", 5 * 64, {size, 0}), windows(1)}},
        {"osu_get_bw", {from_first("Get", 5 * 64, {0, size}), windows(1)}},
        {"osu_put_bibw", {{{"Put", times(5 * 64, {size, 0})}}, windows(2)}},
    };
    for (const mpi::Program& program : runnable_programs()) {
        if (expected.contains(program.name) || !takes_option(program, takes::busy_loop)) {
            const Ran ran = run_here(program, five_iterations);
            EXPECT_EQ(tally(ran), expected.at(program.name).first) << program.name;
            expect_factors(ran, expected.at(program.name).second, program.name);
        }
    }
}

TEST(Options, ChangeTheFactorsOfTheFigure) {
    const auto expect = [](const char* program, const char* flags, const Factors& factors) {
        if (is_runnable(program)) {
            expect_factors(run_here(program, five_iterations + flags), factors, concat(program, ' ', flags));
        }
    };
    expect("osu_mbw_mr", "-p 1 -W 3", {1, 3});
    expect("osu_bibw", "-W 3 -T mpi_int", {1, 6});
    expect("osu_bw", "-D vect:7:3", {1, 64, 17UL * 3});
    expect("osu_put_bibw", "-W 3 -s fence", {1, 6});
    expect("osu_put_bw", "-s pscw", {1, 64});
    // With active epochs the two ranks take turns, and an iteration is a round trip.
    expect("osu_put_latency", "-s pscw", {2, 0});
    expect("osu_get_latency", "-s fence", {2, 0});
    expect("osu_put_latency", "-s lock", {1, 0});
}

template <class Field>
auto distinct(const std::vector<Call>& calls, Field field) {
    std::set<std::decay_t<decltype(calls[0].*field)>> values;
    for (const Call& call : calls) {
        values.insert(call.*field);
    }
    return values;
}

Call first_call(const char* program, const std::string& arguments) {
    return run_here(program, five_iterations + arguments).with_data().at(0);
}

TEST(Options, OfCollectivesChangeTheCalls) {
    EXPECT_EQ(first_call("osu_allgather", "").type, "MPI_CHAR");
    EXPECT_EQ(first_call("osu_allgather", "-T mpi_double").type, "MPI_DOUBLE");
    EXPECT_EQ(first_call("osu_allreduce", "-T mpi_char").type, "MPI_SIGNED_CHAR");
    EXPECT_EQ(first_call("osu_allreduce", "-T mpi_long").type, "MPI_INT64_T");
    EXPECT_FALSE(first_call("osu_allgather", "").is_derived);
    EXPECT_TRUE(first_call("osu_allgather", "-D cont").is_derived);
    EXPECT_EQ(first_call("osu_allgather", "-D vect:7:3").sent_bytes, 17U * 3);
    EXPECT_EQ(first_call("osu_allgather", "-D indx:" + file_with("2,10\n20,3\n")).sent_bytes, 13U);
    EXPECT_TRUE(first_call("osu_allreduce", "-l").in_place);
    EXPECT_EQ(run_here("osu_scatter", five_iterations + "-l").named("Scatter").at(0).in_place, own_rank() == 0);
    EXPECT_EQ(first_call("osu_bcast", "-k fixed:1").peer, 1);
    EXPECT_EQ(first_call("osu_reduce", "-r fixed:1").peer, 1);
    const auto rotated = run_here("osu_gather", five_iterations + "-k rotate").with_data();
    EXPECT_EQ(rotated.size(), 5U);
    for (std::size_t i = 0; i < rotated.size(); ++i) {
        EXPECT_EQ(rotated[i].peer, static_cast<int>(i) % job_size());
    }
    EXPECT_EQ(run_here("osu_iallreduce", five_iterations).named("Test").size(), 0U);
    EXPECT_EQ(run_here("osu_iallreduce", five_iterations + "-t 4").named("Test").size(), 20U);
    EXPECT_EQ(tally(run_here("osu_neighbor_alltoall", five_iterations + "-N graph:" + file_with("0,1\n"))).size(),
              own_rank() < 2 ? 1U : 0U);
    if (job_size() == 7) {
        EXPECT_EQ(first_call("osu_neighbor_alltoall", "-N cart:1:3").sent_bytes, 6 * size);
    }
}

TEST(Options, OfCheckingChangeTheCalls) {
    const auto operations = [](const std::string& flags) {
        return run_here("osu_allreduce", "-m 120:120 -i 3 -x 2 " + flags).with_data().size();
    };
    EXPECT_EQ(operations(""), 5U + 1);
    EXPECT_EQ(operations("-c"), 5U + 3);
    EXPECT_EQ(operations("-c -u 2"), 5U + 3 * 3);
    EXPECT_EQ(run_here("osu_allreduce", "--no-check -m 4:4 -x 0 -z").with_data().size(), 1000U);
    EXPECT_LE(run_here("osu_allreduce", "--no-check -m 4:4 -x 0").with_data().size(), 1000U);
}

TEST(Options, OfPairsChangeTheCalls) {
    EXPECT_EQ(run_here("osu_mbw_mr", five_iterations + "-p 1").with_data().empty(), own_rank() > 1);
    if (job_size() != 2) {
        return;
    }
    const char* post = own_rank() == 0 ? "Isend" : "Irecv";
    EXPECT_EQ(run_here("osu_bw", five_iterations + "-W 2000").named(post).size(), 5U * 2000);
    EXPECT_EQ(run_here("osu_mbw_mr", five_iterations + "-V").named(post).size(), 5U * 255);
    EXPECT_EQ(distinct(run_here("osu_bw", five_iterations).named(post), &Call::buffer).size(), 1U);
    EXPECT_EQ(distinct(run_here("osu_bw", five_iterations + "-b multiple").named(post), &Call::buffer).size(), 64U);
    EXPECT_EQ(distinct(run_here("osu_latency_mt", five_iterations + "-t 2:3").named("Send"), &Call::thread).size(),
              own_rank() == 0 ? 2U : 3U);
    EXPECT_EQ(distinct(run_here("osu_bw", "-m 8M:8M -W 3 -i 1 -x 0").named(post), &Call::buffer).size(), 2U)
        << "checked messages must overlap in time";
    if (is_runnable("osu_partitioned_latency")) {
        EXPECT_EQ(run_here("osu_partitioned_latency", five_iterations + "-q 6").named("Pready").size(), 10U * 6);
    }
}

TEST(Options, OfOneSidedProgramsChangeTheCalls) {
    if (job_size() != 2) {
        return;
    }
    const auto count = [](const std::string& flags, const char* call) {
        return run_here("osu_put_latency", five_iterations + flags).named(call).size();
    };
    const std::size_t at_origin = own_rank() == 0 ? 5 : 0;
    EXPECT_EQ(count("", "Win_allocate"), 1U);
    EXPECT_EQ(count("-w create", "Win_create"), 1U);
    EXPECT_EQ(count("-w dynamic", "Win_create_dynamic"), 1U);
    EXPECT_EQ(count("", "Win_flush"), at_origin);
    EXPECT_EQ(count("-s flush_local", "Win_flush_local"), at_origin);
    EXPECT_EQ(count("-s lock", "Win_unlock"), own_rank() == 0 ? 5U : 1U);
    EXPECT_EQ(count("-s lock_all", "Win_unlock_all"), at_origin);
    EXPECT_EQ(count("-s fence", "Win_fence"), 15U);
    EXPECT_EQ(count("-s pscw", "Win_complete"), 5U);
    EXPECT_EQ(count("-s pscw", "Put"), 5U);
    EXPECT_EQ(distinct(run_here("osu_put_bibw", five_iterations + "-W 3").named("Put"), &Call::detail),
              (std::set<std::uint64_t>{0, size, 2 * size}));
    const auto lock_of = [](const char* program, const char* flags) {
        return run_here(program, five_iterations + flags).named("Win_lock").at(0).detail;
    };
    EXPECT_EQ(lock_of("osu_get_acc_latency", ""), MPI_LOCK_EXCLUSIVE);
    EXPECT_EQ(lock_of("osu_fop_latency", "-s lock"), MPI_LOCK_EXCLUSIVE);
    EXPECT_EQ(lock_of("osu_acc_latency", "-s lock"), own_rank() == 0 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE);
}

}  // namespace
}  // namespace fabmark::testing
