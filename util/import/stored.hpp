#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "util/import/own_records.hpp"
#include "util/result/row.hpp"

// Results as they are read back, from Fabmark's files and from the peers' logs alike. An unknown number is 0.
namespace fabmark {

enum class Ending : std::uint8_t { unknown, ok, cut_short, wrong_data, error };

// One launch.
struct StoredRun {
    std::string source;  // "file:line"
    bool is_from_log = false;
    std::string id{};
    std::string label{};
    std::string time{};
    Ending ending = Ending::unknown;
    std::string message{};

    // What may differ between two launches of the same thing: versions, hardware, settings.
    std::map<std::string, std::string> setup{};
    std::vector<std::string> notes{};
    std::vector<std::string> warnings{};         // about placement and hardware
    std::map<std::string, std::string> skips{};  // the reason, by benchmark

    double link_gbps = 0;           // the line rate of a node's fastest links
    std::uint64_t links = 0;        // how many of them a node has; from a log, how many NCCL used
    std::uint64_t group_nodes = 0;  // of a split job's first group, where the log tells
    double core_to_core_ns = 0;

    std::map<std::string, std::shared_ptr<OwnRecords>> own{};  // by subcommand
    std::uint64_t own_records = 0;

    [[nodiscard]] std::string setup_value(const std::string& name) const;
};

// One size in one launch.
struct Reading {
    std::size_t run = 0;
    std::uint64_t bytes = 0;
    Validation validation = Validation::off;
    double figure = 0;  // as in the table: MB/s or microseconds; of an overlap test, without the busy loop
    double step = 0;    // what a log has rounded it to
    double p99 = 0;     // in the same unit
    double slowest_rank = 0;
    double busbw_gbps = 0;
    double overlap_percent = -1;
};

// All that makes two rows of one benchmark and size unlike: the type, the ranks and nodes, and the method. An empty
// value is an option at its default. So is one that is missing, except in a log, where that means unknown.
using Traits = std::map<std::string, std::string>;

struct Series {
    std::string benchmark;
    Traits traits;
    bool is_rate = false;
    bool is_from_log = false;
    std::vector<Reading> readings{};
    std::vector<std::string> remarks{};
    std::map<std::size_t, std::string> paths{};  // NCCL's, by launch. A log's launch is one test, and holds its path

    [[nodiscard]] const char* unit() const { return is_rate ? "MB/s" : "us"; }
    [[nodiscard]] bool is_nccl() const { return benchmark.ends_with("_perf") || benchmark.starts_with("osu_xccl_"); }
    [[nodiscard]] std::string trait(const std::string& name) const;
    [[nodiscard]] std::uint64_t count(const std::string& name) const;
};

class Results {
  public:
    std::string name;  // as the user gave it
    std::vector<StoredRun> runs;
    std::vector<Series> series;
    std::vector<std::string> warnings;  // about lines that were left out, each with its file and line
    OwnReaders own_readers;

    // The index of the series that is like `wanted`, which is added if there is none.
    std::size_t find_or_add(Series wanted);

    // These refuse to go past the limits on a file.
    void count_rows(std::uint64_t more);
    std::size_t add_run(StoredRun run);
    void add_reading(std::size_t index, const Reading& reading);

    void warn(const std::string& place, const std::string& what);

  private:
    std::map<std::tuple<std::string, Traits, bool, bool>, std::size_t> indices_;
    std::uint64_t rows_ = 0;
};

// The names in StoredRun::setup that more than one reader fills in.
namespace setup_names {
constexpr const char* program = "measured with";
constexpr const char* nccl = "NCCL";
constexpr const char* gpu = "GPU";
constexpr const char* hosts = "hosts";
constexpr const char* cores = "cores";
constexpr const char* path = "NCCL path";
}  // namespace setup_names

}  // namespace fabmark
