#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "util/measure/team.hpp"
#include "util/pattern/perf_programs.hpp"
#include "util/result/perf_json.hpp"
#include "util/result/row_store.hpp"

namespace fabmark::perf {

// What one launch of a *_perf program was asked to do.
struct Request {
    const Program& program;
    std::string called_as;           // the program's name, with any "_mpi"
    std::vector<std::string> words;  // the command line
    Options options{};
    Variables variables{};
};

struct Setting {
    Opening opening;
    RunInfo run;
    int group_ranks = 1;                                // of the first communicator
    std::function<std::set<std::string>()> transports;  // that this process has used so far
};

// One thread's checks of one size in one placement.
struct Checked {
    std::uint64_t failures = 0;
    std::uint64_t wrong_elements = 0;
    std::string first_fault{};  // names the rank
};

// The table and the files of a *_perf program. All calls are collective, over every thread of the job.
class Report {
  public:
    Report(Team& threads, const Request& request, Setting setting);

    // Adds the checks to `row`. `load` is that of this thread's first GPU.
    void add(TableRow row, const Load& load, const std::array<Checked, 2>& checked);

    // Lines of Fabmark's own between rows, from every thread.
    void add_remarks(const std::vector<std::string>& own);

    [[nodiscard]] bool has_wrong_data() const { return failed_checks_ > 0; }

    // False after wrong data, or too little bandwidth.
    bool finish(const MemoryUse& memory, const std::string& nccl_error);

  private:
    struct Mean {
        double sum = 0;
        double count = 0;

        void add(double value) { sum += value, ++count; }
        [[nodiscard]] double value() const { return sum / count; }
    };

    void count_faults(TableRow& row, const std::array<Checked, 2>& checked);
    void store(const TableRow& row, const Load& load, const std::string& path);
    std::string path_taken();
    std::string slowest_rank_remark();
    [[nodiscard]] std::vector<std::string> plateau_remarks() const;

    Team& threads_;
    const Request& request_;
    const Options& options_;
    Setting setting_;
    std::optional<JsonFile> json_;
    RowStore store_;
    std::uint64_t failed_checks_ = 0;
    std::string failure_;
    Mean busbw_gbps_;
    Mean relative_time_;                                           // this thread's, over the mean of all threads
    std::map<std::string, std::map<std::uint64_t, Mean>> curves_;  // bus bandwidth by sweep, then by size
};

}  // namespace fabmark::perf
