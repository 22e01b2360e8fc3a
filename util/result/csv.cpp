#include "util/result/csv.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "util/text.hpp"

namespace fabmark {
namespace {

struct Column {
    const char* name;
    const char* pointer;  // the record, then a JSON pointer into it
};

constexpr std::array columns{
    Column{"schema", "/run/schema"},
    Column{"run", "/run/run"},
    Column{"time", "/run/time"},
    Column{"label", "/run/label"},
    Column{"ranks", "/run/ranks"},
    Column{"nodes", "/run/nodes"},
    Column{"benchmark", "/result/benchmark"},
    Column{"bytes", "/result/bytes"},
    Column{"sent_bytes", "/result/sent_bytes"},
    Column{"type", "/result/type"},
    Column{"iterations", "/result/iterations"},
    Column{"latency_us_mean", "/result/latency_us/mean"},
    Column{"latency_us_median", "/result/latency_us/median"},
    Column{"latency_us_p99", "/result/latency_us/p99"},
    Column{"bandwidth_MBps_mean", "/result/bandwidth_MBps/mean"},
    Column{"bandwidth_MBps_median", "/result/bandwidth_MBps/median"},
    Column{"bandwidth_MBps_p99", "/result/bandwidth_MBps/p99"},
    Column{"messages_per_s_mean", "/result/messages_per_s/mean"},
    Column{"algbw_GBps_mean", "/result/algbw_GBps/mean"},
    Column{"busbw_GBps_mean", "/result/busbw_GBps/mean"},
    Column{"pure_us", "/result/overlap/pure_us"},
    Column{"overlap_percent", "/result/overlap/percent"},
    Column{"spread", "/result/spread"},
    Column{"slowest_rank", "/result/slowest_rank"},
    Column{"validation", "/result/validation"},
    Column{"method", "/result/method"},
};

std::string cell(const Record& value) {
    if (value.is_number()) {
        return json_text(value);
    }
    return csv_text(value.is_string() ? value.get<std::string>() : json_text(value));
}

}  // namespace

std::string csv_text(const std::string& text) {
    std::string safe = printable(text);
    if (trim(safe).find_first_of("=+-@") == 0) {
        safe.insert(0, "'");
    }
    return safe.find_first_of("\",;") == std::string::npos ? safe : '"' + join(split(safe, '"'), "\"\"") + '"';
}

std::string csv_header() {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const Column& column : columns) {
        names.emplace_back(column.name);
    }
    return join(names, ",");
}

std::string csv_line(const Record& run, const Record& result) {
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const Column& column : columns) {
        const std::string_view path = column.pointer;
        const Record& record = path.starts_with("/run/") ? run : result;
        const Record::json_pointer pointer(std::string(path.substr(path.find('/', 1))));
        cells.push_back(record.contains(pointer) ? cell(record.at(pointer)) : "");
    }
    return join(cells, ",");
}

}  // namespace fabmark
