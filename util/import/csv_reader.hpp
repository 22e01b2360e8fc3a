#pragma once

#include <memory>

#include "util/import/line_reader.hpp"

// Fabmark's CSV, also after a spreadsheet has saved it again.
namespace fabmark {

bool is_csv_header(std::string_view line);

// Its first line must be the header.
std::unique_ptr<LineReader> make_csv_reader(const Input& input);

}  // namespace fabmark
