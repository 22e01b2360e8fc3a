#pragma once

#include <algorithm>
#include <cstdint>

#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/run/outcomes.hpp"
#include "c/fabmark/run/plan.hpp"
#include "util/error.hpp"
#include "util/measure/clock.hpp"
#include "util/result/results_file.hpp"
#include "util/result/row_sink.hpp"

namespace fabmark::command {

// Rank 0's record of one test.
class Recorder final : public RowSink {
  public:
    Recorder(const Test& test, const std::vector<int>& members, const RunInfo& launch, ResultsFile* file)
        : outcome{test.wish.id.empty() ? test.name : concat(test.wish.id, ' ', test.name)},
          test_(test),
          members_(members),
          launch_(launch),
          file_(file) {}

    void begin(const RunInfo& run) override {
        ranks_ = run.placements.size();
        nodes_ = count_nodes(run.placements);
        is_alone = ranks_ == 1;
        notes_ = run.notes;
        std::erase_if(notes_, [&](const std::string& note) {
            return std::count(launch_.notes.begin(), launch_.notes.end(), note) > 0;
        });
    }

    void add(const ResultInfo& info, const Row& row) override {
        // The rows of a *_perf program come in pairs, of which the first is out of place.
        outcome.last = outcome.last && outcome.last->point.bytes() == row.point.bytes() ? outcome.last : row;
        outcome.first = outcome.first.value_or(row);
        if (row.validation == Validation::fail && outcome.reason.empty()) {
            outcome.reason = "wrong data at " + size_text(row.point.bytes());
            has_wrong_data = true;
        }
        if (file_ != nullptr) {
            store(info, row);
        }
    }

    void after_row() override {
        if (test_.wish.time_limit_s > 0 && seconds_since(start) > test_.wish.time_limit_s && outcome.reason.empty()) {
            throw Error("it passed its time limit of ", test_.wish.time_limit_s, " s");
        }
    }

    Outcome outcome;
    std::string write_failure;
    bool is_alone = false;
    bool has_wrong_data = false;
    const Instant start = now();

  private:
    void store(ResultInfo info, const Row& row) {
        info.test = test_.wish.id;
        if (!test_.wish.environment.empty()) {
            info.method["variables"] = test_.environment_text();
        }
        if (ranks_ != launch_.placements.size() || members_.size() != launch_.placements.size()) {
            std::tie(info.members, info.ranks, info.nodes) = std::tie(members_, ranks_, nodes_);
        }
        info.remarks.insert(info.remarks.begin(), notes_.begin(), notes_.end());
        notes_.clear();
        try {
            file_->add(info, row);
        } catch (const Error& error) {
            write_failure = error.what();
            throw;
        }
    }

    const Test& test_;
    const std::vector<int>& members_;
    const RunInfo& launch_;
    ResultsFile* file_;
    std::uint64_t ranks_ = 0;
    std::uint64_t nodes_ = 0;
    Words notes_;
};

}  // namespace fabmark::command
