#pragma once

#include <optional>
#include <string>

#include "util/options/common_options.hpp"
#include "util/result/results_file.hpp"
#include "util/result/row_sink.hpp"

namespace fabmark {

// Where rank 0 keeps a program's rows: in the file of --results, in the sink of a larger launch, or nowhere.
class RowStore {
  public:
    // Any rank may ask.
    static bool keeps_rows(const CommonOptions& options) {
        return !options.results_path.empty() || options.sink != nullptr;
    }

    void begin(const CommonOptions& options, const RunInfo& run) {
        sink_ = options.sink;
        if (!options.results_path.empty()) {
            file_.emplace(options.results_path, run);
        }
        if (sink_ != nullptr) {
            sink_->begin(run);
        }
    }

    void add(const ResultInfo& info, const Row& row) {
        if (file_) {
            file_->add(info, row);
        }
        if (sink_ != nullptr) {
            sink_->add(info, row);
        }
    }

    // As RowSink::after_row().
    void after_row() {
        if (sink_ != nullptr) {
            sink_->after_row();
        }
    }

    // `wrong_data` is empty if there was none.
    void end(const std::string& wrong_data = "") {
        if (file_) {
            file_->end(wrong_data.empty() ? "ok" : "fail", wrong_data);
        }
    }

  private:
    std::optional<ResultsFile> file_;
    RowSink* sink_ = nullptr;
};

}  // namespace fabmark
