#pragma once

#include <cstdint>
#include <optional>

#include "util/import/log_line.hpp"

namespace fabmark {

// The program that prints a title such as "OSU MPI-CUDA Non-blocking Allreduce Latency Test v7.3".
std::string program_of_title(const std::string& title, bool has_topology);

// The tables of the OSU Micro-Benchmarks in a log. Both readers return whether the line was theirs.
class OsuLog {
  public:
    explicit OsuLog(LogContext& context) : context_(context) {}

    bool read_comment(const LogLine& line);
    bool read_row(const LogLine& line);

    // Fabmark's own tables are checked without a column that says so.
    void expect_checked_rows(bool checked) { table_.is_checked = checked; }

    void finish() { table_ = {}; }

  private:
    struct Table {
        std::string title;
        std::string header;
        std::size_t named_prefixes = 0;  // before its heading, and so before its rows
        Traits traits;
        bool has_topology = false;
        bool is_checked = false;
        int nccl_ranks = 0;
        std::vector<std::string> windows;  // the columns of -V
        bool is_past_figures = false;

        // From the first row on.
        std::optional<std::size_t> run;
        std::string benchmark;
        std::optional<std::size_t> series;
        std::optional<std::uint64_t> last_bytes;
        std::size_t row_words = 0;
    };

    bool read_heading(const LogLine& line);
    void set_trait(const std::string& name, const std::string& value);
    void begin_run();
    [[nodiscard]] std::string name_benchmark() const;
    [[nodiscard]] std::string buffers() const;
    [[nodiscard]] bool is_rate() const;
    [[nodiscard]] std::optional<Reading> reading_of(const std::vector<std::string>& values) const;
    void add(Reading reading);

    LogContext& context_;
    Table table_;
};

}  // namespace fabmark
