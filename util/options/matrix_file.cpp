#include "util/options/matrix_file.hpp"

#include <algorithm>
#include <cmath>

#include "util/limits.hpp"
#include "util/options/values.hpp"

namespace fabmark {
namespace {

// Spreadsheets add the commas, the semicolons and the quotes.
constexpr std::string_view separators = " \t,;\"";

std::vector<double> parse_row(std::string_view line, bool is_scaled) {
    std::vector<double> row;
    for (std::size_t start = line.find_first_not_of(separators); start != std::string_view::npos;) {
        const std::size_t end = std::min(line.find_first_of(separators, start), line.size());
        const std::string_view cell = line.substr(start, end - start);
        row.push_back(parse_real(cell, 0, limits::message_bytes));
        // 65.536 is likelier a count with a thousands point than a fraction of a byte.
        if (!is_scaled && row.back() != std::floor(row.back())) {
            throw Error(quote(cell),
                        " is not a whole number of bytes; fractions need NCCL_TESTS_ALLTOALLV_MATRIX_SCALE");
        }
        start = line.find_first_not_of(separators, end);
    }
    return row;
}

}  // namespace

Matrix parse_matrix(std::string_view text, const std::string& path, bool is_scaled) {
    Matrix matrix;
    for (std::uint64_t number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        try {
            std::vector<double> row = parse_row(line.substr(0, line.find('#')), is_scaled);
            if (!row.empty() && !matrix.empty() && row.size() != matrix[0].size()) {
                throw Error("this row has ", counted(row.size(), "number"), ", and the first has ", matrix[0].size());
            }
            if (!row.empty()) {
                matrix.push_back(std::move(row));
            }
        } catch (const Error& error) {
            throw Error(quote(path), ", line ", number, ": ", error.what());
        }
    }
    if (matrix.empty()) {
        throw Error(quote(path), " has no line with numbers");
    }
    if (matrix.size() != matrix[0].size()) {
        throw Error(quote(path), " has ", counted(matrix.size(), "row"), " of ", counted(matrix[0].size(), "number"),
                    ", but the matrix must be square; write no commas inside a number");
    }
    return matrix;
}

}  // namespace fabmark
