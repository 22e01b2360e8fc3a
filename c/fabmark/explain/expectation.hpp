#pragma once

#include <cstdint>
#include <optional>

#include "c/fabmark/common/command.hpp"
#include "c/fabmark/explain/references.hpp"
#include "util/import/stored.hpp"

// The rate that a test should reach on given hardware.
namespace fabmark::command {

// What the user says of the hardware. It counts before what the results say.
struct Hints {
    double link_gbps = 0;
    std::uint64_t nics = 0;
    References references{};
};

// --link, --nics and --references.
std::vector<Option> hint_options(Hints& hints);

// "200G", "200Gb/s" or "200gbit" in bits, "25GB/s" in bytes. Returns Gb/s.
double parse_link_rate(const std::string& text);

// Rates are in GB/s, of the test's own figure: its bus bandwidth if it has one.
struct Expectation {
    double rate = 0;   // what the verdict is measured against
    double upper = 0;  // the most that any algorithm could reach
    double healthy_share = 0;
    Words arithmetic{};
    std::string caveat{};

    // Of a network.
    std::uint64_t nics = 0;
    double rate_per_link_rate = 0;
    const LinkReference* link = nullptr;
    bool fills_link = true;  // a test that waits for each operation need not

    // Of an NVLink domain.
    const AllReduceReference* reference = nullptr;
};

// Whether NCCL's path shows NVLink between the nodes of a communicator. Only a whole path shows that no NIC was used.
bool nvlink_joins_nodes(const std::string& path, std::uint64_t ranks, std::uint64_t nodes, bool is_whole = true);
constexpr const char* nvlink_cause =
    "NVLink joins nodes, and takes the place of their NICs. NCCL_MNNVL_ENABLE=0 tests the NICs.";

// Empty, with the reason in `why_not`, if nothing is known of the hardware.
std::optional<Expectation> expect(const Series& series, const StoredRun& run, const Hints& hints, std::string& why_not);

// "all_reduce_perf" and "osu_xccl_allreduce" are both "allreduce".
std::string operation_of(const std::string& benchmark);

}  // namespace fabmark::command
