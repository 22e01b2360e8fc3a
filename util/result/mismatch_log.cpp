#include "util/result/mismatch_log.hpp"

#include <filesystem>
#include <iomanip>

#include "util/error.hpp"
#include "util/options/osu_values.hpp"
#include "util/output.hpp"

namespace fabmark {

void make_mismatch_folder(const std::string& folder) {
    std::error_code error;
    if (!std::filesystem::create_directories(folder, error) && (error || !std::filesystem::is_empty(folder, error))) {
        throw Error(
            "cannot make the folder ", quote(folder), " for -clog: ",
            error ? error.message() : "it exists and has files in it; remove it, or name another with -clog:FOLDER");
    }
}

void write_mismatch_log(const std::string& folder, int rank, const Row& row, const Checks& checks) {
    if (!checks.own_mismatch) {
        return;
    }
    // This node may not share rank 0's file system. If the folder cannot be made, writing the file says why.
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    std::ostringstream log;
    const auto line = [&](const auto& position, const std::string& expected, const std::string& actual) {
        log << std::left << std::setw(10) << position << std::right << ' ' << std::setw(17) << expected << ' '
            << std::setw(17) << actual << '\n';
    };
    log << "Size: " << row.point.bytes() << ", Iteration:" << checks.own_operation
        << ", Datatype: " << mpi_name_of(row.point.type) << '\n';
    line("Position", "Expected", "Actual");
    for (const WrongElement& element : checks.own_mismatch->elements) {
        line(element.offset / size_of(row.point.type), element.expected, element.actual);
    }
    write_file(concat(folder, "/log-", rank, ".log"), log.str());
}

}  // namespace fabmark
