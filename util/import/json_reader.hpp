#pragma once

#include <memory>

#include "util/import/line_reader.hpp"

namespace fabmark {

// Reads a results file in JSON Lines, and leaves out its torn lines.
std::unique_ptr<LineReader> make_json_reader(const Input& input);

}  // namespace fabmark
