#pragma once

#include <unordered_map>

#include "util/import/line_reader.hpp"

namespace fabmark {

// The fields of one record that are read back, as text. JSON Lines and CSV both fill it in.
struct Entry {
    std::string record, run, benchmark, bytes, type, ranks, nodes, validation, path, status, message, reason;
    std::string latency, latency_p99, slowest_rank, bandwidth, bandwidth_p99, busbw, pure, overlap;
    std::vector<std::pair<std::string, std::string>> method;
    std::vector<std::string> remarks;

    void take(std::string_view pointer, std::string_view value);

    // Also until the kind is known.
    [[nodiscard]] bool is_own() const;
};

// Turns the records of one results file into launches and series.
class RecordReader {
  public:
    explicit RecordReader(const Input& input) : input_(input) {}

    // The records that follow with this launch's id, or with none, belong to it.
    void begin(StoredRun run, const Entry& entry);
    [[nodiscard]] bool knows(const std::string& run_id) const { return launches_.contains(run_id); }

    // A result, a skip or an end.
    void add(const Entry& entry);

    // Any other kind.
    void add_own(const Entry& entry, const StoredFields& fields);

  private:
    struct Launch {
        std::size_t index;
        std::string ranks;
        std::string nodes;
    };

    [[nodiscard]] const Launch& launch_of(const Entry& entry) const;
    void add_result(const Entry& entry, const Launch& launch);
    std::size_t series_of(const Entry& entry, const Launch& launch);

    const Input& input_;
    std::unordered_map<std::string, Launch> launches_;
    std::unordered_map<std::string, std::size_t> series_;
};

// Throws unless this release can read files of that schema.
void require_known_schema(std::string_view schema);

}  // namespace fabmark
