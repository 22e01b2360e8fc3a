#pragma once

#include <string>
#include <vector>

#include "util/result/perf_row.hpp"

// The text of nccl-tests' table, which other tools parse.
namespace fabmark::perf {

std::string table_heading(const Options& options, const Opening& opening);
std::string table_row(const Options& options, const TableRow& row);

// `remarks` are Fabmark's own, without the '#'.
std::string table_footer(const Options& options, const std::string& program, const Closing& closing,
                         const std::vector<std::string>& remarks);

// With as many of two decimals as fit in `width` columns, or else with an exponent.
std::string fitted(double value, std::size_t width);

}  // namespace fabmark::perf
