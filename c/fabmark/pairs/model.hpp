#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

// What `fabmark pairs` plans and measures.
namespace fabmark::command::pairs {

enum class Between : std::uint8_t { nodes, ranks, gpus };

constexpr std::array<const char*, 3> between_words{"nodes", "ranks", "gpus"};

// A rank that takes part.
struct End {
    std::string host;
    std::uint32_t rank = 0;
    std::uint32_t rail = 0;  // its place in its node, by sort_into_rails()
    std::string nic{};       // those that it may use, with commas between
    std::string gpu{};       // its PCI address
    std::string numa{};      // of its buffers
    double gbps = 0;         // of its NIC; 0 is unknown
};

struct Plan {
    Between between = Between::nodes;
    bool uses_nccl = false;
    bool is_on_device = false;
    bool is_checked = true;
    std::uint64_t message_bytes = 0;  // the largest
    std::uint64_t partners = 0;       // of each end in the quick mode; 0 for all
    std::uint64_t rounds = 0;
    double tolerance = 0.2;
    double link_gbps = 0;
    std::vector<End> ends{};  // host by host, in the order of their names
};

// Indices of ends, the lower first.
using Pair = std::pair<std::uint32_t, std::uint32_t>;
using Round = std::vector<Pair>;

inline Pair pair_of(std::uint32_t one, std::uint32_t other) {
    return one < other ? Pair{one, other} : Pair{other, one};
}

enum class Fault : std::uint8_t { none, dead, wrong_data };

// One pair, measured once. After a fault it has no figures.
struct Test {
    Pair pair;
    float latency_us = 0;
    float forward_mbps = 0;  // from the first end to the second
    float backward_mbps = 0;
    Fault fault = Fault::none;
};

struct Log {
    Plan plan;
    std::deque<Test> survey{};
    std::deque<Test> retests{};
    std::uint64_t survey_rounds = 0;
    std::uint64_t retest_rounds = 0;
    std::string wrong_data{};  // the first, in words
    bool is_complete = false;

    void add(const std::vector<Test>& round, bool is_retest) {
        std::deque<Test>& tests = is_retest ? retests : survey;
        tests.insert(tests.end(), round.begin(), round.end());
        ++(is_retest ? retest_rounds : survey_rounds);
    }
};

// Links are compared only within their kind.
struct Kind {
    bool is_inside = false;  // a node
    bool is_near = true;     // on one NUMA node if inside, and else on one rail
    double gbps = 0;

    auto operator<=>(const Kind&) const = default;
};

// How the ends of a plan relate, and what they are called. All text is printable.
class Fabric {
  public:
    // `link_gbps` counts before the plan's, unless it is 0.
    explicit Fabric(const Plan& measured, double link_gbps = 0);

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(plan.ends.size()); }
    [[nodiscard]] Kind kind_of(Pair pair) const;

    // An end can be paired only within its group: its node for a link inside, and else its rail or the whole job.
    [[nodiscard]] std::uint32_t group_of(std::uint32_t end, const Kind& kind) const;

    [[nodiscard]] std::string host_of(std::uint32_t end) const;

    // "node7", "node7 rail 2 (mlx5_2)", "node7 rank 58".
    [[nodiscard]] std::string name_of(std::uint32_t end) const;

    // "between nodes at 400 Gb/s".
    [[nodiscard]] std::string name_of(const Kind& kind) const;

    const Plan& plan;
    std::vector<std::uint32_t> node_of;                 // by end
    std::vector<std::vector<std::uint32_t>> node_ends;  // by node
    std::vector<std::vector<std::uint32_t>> rail_ends;  // by rail
    std::vector<double> expected_gbps;                  // by end

  private:
    void expect_rates_of(const std::vector<std::uint32_t>& rail);
};

}  // namespace fabmark::command::pairs
