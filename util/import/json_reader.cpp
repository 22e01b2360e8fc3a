#include "util/import/json_reader.hpp"

#include "util/error.hpp"
#include "util/import/json_fields.hpp"
#include "util/import/record_reader.hpp"
#include "util/import/run_record.hpp"

namespace fabmark {
namespace {

class JsonReader final : public LineReader {
  public:
    explicit JsonReader(const Input& input) : input_(input), records_(input) {}

    void read(std::string_view line) override {
        if (line.starts_with('#') || line.starts_with("```")) {
            return;
        }
        // A job that shares the file writes on at the end of a torn line, and a crashed file system leaves zeros.
        const std::size_t start = line.rfind(record_start);
        const std::size_t zero = line.find('\0');
        if ((start != std::string_view::npos && !trim(line.substr(0, start)).empty()) ||
            zero != std::string_view::npos) {
            leave_torn_record(trim(line.substr(0, std::min(start, zero))));
            if (start == std::string_view::npos || line.find('\0', start) != std::string_view::npos) {
                return;
            }
            line.remove_prefix(start);
        }
        Entry entry;
        StoredFields fields;
        const JsonEnding ending = for_each_field(line, [&](auto pointer, auto value) {
            entry.take(pointer, value);
            if (entry.is_own()) {
                fields.take(pointer, value);
            }
        });
        if (ending == JsonEnding::cut_short) {
            return leave_torn_record(trim(line));
        }
        // Later releases may add kinds of records, with names like those there are.
        if (ending == JsonEnding::malformed || entry.record.empty() ||
            entry.record.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos) {
            refuse();
        }
        if (entry.record == "run") {
            StoredRun run = read_run_record(line).value_or(StoredRun{});
            run.ending = Ending::cut_short;
            records_.begin(std::move(run), entry);
        } else if (has_torn_record_ && !records_.knows(entry.run)) {
            input_.warn("the start of this launch is torn, so the line is left out");
        } else if (entry.is_own()) {
            records_.add_own(entry, fields);
        } else {
            records_.add(entry);
        }
    }

  private:
    static constexpr std::string_view record_start = "{\"record\":";

    [[noreturn]] static void refuse() {
        throw Error("this line is not one of Fabmark's records, which are JSON objects of one line each");
    }

    void leave_torn_record(std::string_view text) {
        if (!text.starts_with(record_start) && !record_start.starts_with(text)) {
            refuse();
        }
        // Only its line end may be missing.
        if (text.find(record_start, 1) == std::string_view::npos &&
            for_each_field(text, [](auto, auto) {}) == JsonEnding::whole) {
            return read(text);
        }
        input_.warn("a torn line, as a killed job leaves one, is left out");
        has_torn_record_ = true;
    }

    const Input& input_;
    RecordReader records_;
    bool has_torn_record_ = false;
};

}  // namespace

std::unique_ptr<LineReader> make_json_reader(const Input& input) { return std::make_unique<JsonReader>(input); }

}  // namespace fabmark
