#include "util/import/csv_reader.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/import/json_fields.hpp"
#include "util/import/record_reader.hpp"
#include "util/import/run_record.hpp"
#include "util/result/csv.hpp"

namespace fabmark {
namespace {

// Empty if a quote is left open. Fabmark writes no line end within a cell.
std::vector<std::string> cells_of(std::string_view line, char separator) {
    std::vector<std::string> cells(1);
    bool is_quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (line[i] == separator && !is_quoted) {
            cells.emplace_back();
        } else if (line[i] != '"') {
            cells.back() += line[i];
        } else if (is_quoted && line.substr(i, 2) == "\"\"") {
            cells.back() += line[++i];
        } else {
            is_quoted = !is_quoted;
        }
    }
    for (std::string& cell : cells) {
        const std::string_view text = trim(cell);
        const bool is_guarded = text.starts_with('\'') && trim(text.substr(1)).find_first_of("=+-@") == 0;
        if (is_guarded || text.size() < cell.size()) {
            cell = std::string(text.substr(is_guarded ? 1 : 0));
        }
    }
    return is_quoted ? std::vector<std::string>{} : cells;
}

// 0 if the line is no header.
char separator_of(std::string_view line) {
    constexpr std::size_t longest_header = 4096;
    const std::string text = line.size() > longest_header ? "" : lower(line);
    for (const char separator : std::string_view(contains(text, "schema") ? ",;\t|" : "")) {
        const auto names = cells_of(text, separator);
        if (std::count(names.begin(), names.end(), "schema") > 0 &&
            std::count(names.begin(), names.end(), "benchmark") > 0) {
            return separator;
        }
    }
    return 0;
}

class CsvReader final : public LineReader {
  public:
    explicit CsvReader(const Input& input) : input_(input), records_(input) {}

    void read(std::string_view line) override {
        if (const char separator = separator_of(line)) {
            return read_header(line, separator);
        }
        std::vector<std::string> cells = cells_of(line, separator_);
        if (!cells.empty() && std::all_of(cells.begin(), cells.end(), [](const auto& cell) { return cell.empty(); })) {
            return;
        }
        while (cells.size() > columns_.size() && cells.back().empty()) {
            cells.pop_back();
        }
        if (cells.size() > columns_.size()) {
            throw Error("the line has ", cells.size(), " cells, and the header ", columns_.size());
        }
        // A spreadsheet may leave out empty cells at the end, such as the method of a skipped test.
        const bool has_cells = !cells.empty();
        cells.resize(columns_.size());
        if (!has_cells || !read_cells(cells)) {
            input_.warn("a torn line, as a killed job leaves one, is left out");
        }
    }

  private:
    void read_header(std::string_view line, char separator) {
        separator_ = separator;
        columns_.clear();
        for (const std::string& name : cells_of(lower(line), separator)) {
            const auto* const column = std::find_if(csv_columns.begin(), csv_columns.end(),
                                                    [&](const CsvColumn& c) { return lower(c.name) == name; });
            const bool is_repeat = std::count(columns_.begin(), columns_.end(), column) > 0;
            if (is_repeat && name != "remarks") {
                throw Error("the header has the column ", quote(name), " twice");
            }
            columns_.push_back(column == csv_columns.end() || is_repeat ? nullptr : column);
        }
        for (const std::string_view name : {"run", "ranks", "nodes", "bytes", "type", "validation", "method"}) {
            if (std::none_of(columns_.begin(), columns_.end(),
                             [&](auto* c) { return c != nullptr && c->name == name; })) {
                throw Error("the header lacks the column ", name);
            }
        }
    }

    // False if the line is not whole.
    bool read_cells(std::vector<std::string>& cells) {
        Entry entry;
        std::map<std::string_view, std::string_view> texts;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            if (columns_[i] == nullptr || cells[i].empty()) {
                continue;
            }
            // Where commas do not separate cells, they are the decimal mark of the figures.
            if (separator_ == ';' && columns_[i]->pointer.rfind('/') != 0 && !columns_[i]->pointer.empty()) {
                std::replace(cells[i].begin(), cells[i].end(), ',', '.');
            }
            entry.take(columns_[i]->pointer, cells[i]);
            texts[columns_[i]->name] = cells[i];
        }
        const auto take_from = [&](const std::string& column) {
            return for_each_field(texts[column], [&](std::string_view pointer, std::string_view value) {
                entry.take('/' + column + std::string(pointer), value);
            });
        };
        entry.record = entry.reason.empty() ? "result" : "skip";
        const JsonEnding method = entry.reason.empty() ? take_from("method") : JsonEnding::whole;
        if (method != JsonEnding::whole) {
            return method == JsonEnding::cut_short ? false : throw Error("the method is not a JSON object");
        }
        if (texts.contains("remarks")) {
            take_from("remarks");
        }
        require_known_schema(texts["schema"]);
        if (entry.run.empty()) {
            throw Error("the run's id is missing");
        }
        begin_or_describe(entry, texts);
        records_.add(entry);
        return true;
    }

    // Sorting may have moved the line with the set-up behind others of its launch.
    void begin_or_describe(const Entry& entry, std::map<std::string_view, std::string_view>& texts) {
        const bool is_new = !records_.knows(entry.run);
        if (is_new) {
            records_.begin({.label = std::string(texts["label"]), .time = std::string(texts["time"])}, entry);
            indices_[entry.run] = input_.results.runs.size() - 1;
        }
        if (!texts.contains("setup")) {
            return;
        }
        StoredRun& run = input_.results.runs[indices_[entry.run]];
        if (auto described = read_run_record(texts["setup"])) {
            described->source = run.source;
            described->id = run.id;
            described->label = run.label;
            described->skips = run.skips;
            described->setup.merge(run.setup);
            run = std::move(*described);
        } else {
            input_.warn("the set-up is damaged, as by a spreadsheet's limit on a cell, and is left out");
        }
    }

    const Input& input_;
    RecordReader records_;
    char separator_ = ',';
    std::vector<const CsvColumn*> columns_;  // null for one that the user has added
    std::unordered_map<std::string, std::size_t> indices_;
};

}  // namespace

bool is_csv_header(std::string_view line) { return separator_of(line) != 0; }

std::unique_ptr<LineReader> make_csv_reader(const Input& input) { return std::make_unique<CsvReader>(input); }

}  // namespace fabmark
