#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "util/options/matrix_file.hpp"

// The environment variables of nccl-tests.
namespace fabmark::perf {

// Deals the processes into groups, each of which has communicators of its own.
struct Split {
    char operation = '&';  // or |, % or /
    std::uint32_t operand = 0;

    [[nodiscard]] std::uint32_t color_of(int process) const;
};

// How alltoallv divides its bytes.
struct Traffic {
    double spread = 1;
    Matrix matrix{};  // bytes from row to column, scaled; empty if the spread decides
    std::string matrix_path{};
    bool prints_summary = false;
};

struct Variables {
    Split split{};
    std::optional<int> first_device{};
    std::optional<double> min_busbw_gbps{};
    Traffic traffic{};
};

// `lookup` is getenv(). The matrix file is read only `with_traffic`. An error names the variable.
Variables read_variables(const std::function<const char*(const char*)>& lookup, bool with_traffic);

}  // namespace fabmark::perf
