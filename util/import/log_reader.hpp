#pragma once

#include <memory>

#include "util/import/line_reader.hpp"

namespace fabmark {

// Reads the text that OMB 5 to 7, nccl-tests and Fabmark's own programs print, among whatever else a job has printed.
// `benchmark` is for tables that do not say what they measure.
std::unique_ptr<LineReader> make_log_reader(const Input& input, const std::string& benchmark);

}  // namespace fabmark
