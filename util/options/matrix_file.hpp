#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fabmark {

// By row, then by column.
using Matrix = std::vector<std::vector<double>>;

// A square of numbers that are not negative, a row on each line; whole ones unless it `is_scaled`. An error names the
// file and the line.
Matrix parse_matrix(std::string_view text, const std::string& path, bool is_scaled = false);

}  // namespace fabmark
