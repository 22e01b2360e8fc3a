#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/options/options.hpp"
#include "util/result/row.hpp"

namespace fabmark {

enum class Figure : std::uint8_t { latency, bandwidth, message_rate, overlap };

// What sets one program's table apart. Most of it only follows OMB, whose output other tools parse.
struct TableForm {
    std::string title;  // '@' stands for the accelerator; an empty title is not printed
    Figure figure = Figure::latency;
    bool starts_with_empty_line = true;
    bool has_size = true;
    bool names_type = true;
    bool widens_with_full = false;
    bool says_average = true;  // "Avg Latency(us)", not "Latency (us)"
    bool is_one_sided = false;
    bool is_atomic = false;
    bool is_narrow = false;
    bool signs_chars = false;
};

// "# OSU MPI Latency Test v7.5.2".
std::string title_line(const TableForm& form, const Options& options);

// Turns rows into the text of OMB's tables. The heading comes with the first row, so a run that fails earlier prints
// no table.
class OsuTable {
  public:
    OsuTable(TableForm form, Heading heading, const Options& options);

    std::string add(const Row& row);

    // What follows the last row. `program` is for the message after a failed check.
    std::string finish(const std::string& program);

  private:
    struct Column {
        std::string label;
        std::string value;
        std::size_t width = 18;
    };

    [[nodiscard]] std::string heading_for(DataType type) const;
    [[nodiscard]] std::vector<Column> figure_columns(const Row& row) const;
    [[nodiscard]] std::vector<Column> columns(const Row& row) const;
    std::string add_to_grid(const Row& row);
    std::string end_grid();
    [[nodiscard]] std::string atomic_summary() const;

    TableForm form_;
    Heading heading_;
    const Options& options_;
    std::optional<Row> last_;
    std::uint64_t types_ = 0;
    std::vector<Row> grid_;
};

}  // namespace fabmark
