#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "util/import/log_line.hpp"
#include "util/import/nccl_row.hpp"

namespace fabmark {

// The tables of nccl-tests in a log, and what NCCL itself has logged.
class NcclLog {
  public:
    explicit NcclLog(LogContext& context) : context_(context) {}

    // Returns whether the line was its own.
    bool read(const LogLine& line);

    // A table is stored at its end, since an old one shows only in its figures what it measures.
    void finish();

  private:
    struct Device {
        std::string group;
        std::string host;
        std::string model;
    };

    struct Table {
        std::string benchmark;
        std::vector<std::string> labels;
        std::map<std::uint64_t, Device> devices;  // by rank
        std::vector<NcclRow> rows;
        std::optional<std::size_t> run;
        std::string mentioned_program;
        Traits traits;
        std::vector<std::string> fragment;  // the start of a row that NCCL's log has interrupted
        std::string fragment_place;
    };

    bool read_heading(const LogLine& line);
    bool read_footer(const LogLine& line);
    void read_library_line(const LogLine& line);
    bool read_row(const std::vector<std::string>& words);
    void drop_fragment();
    StoredRun& run();
    void describe_devices();
    [[nodiscard]] std::string name_benchmark(std::uint64_t ranks);

    LogContext& context_;
    Table table_;
    std::set<std::string> transports_;
    std::map<std::string, std::set<std::string>> nics_;  // by host; the keys are all hosts that NCCL has logged from
};

}  // namespace fabmark
