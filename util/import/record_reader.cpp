#include "util/import/record_reader.hpp"

#include <array>
#include <utility>

#include "util/error.hpp"
#include "util/import/json_fields.hpp"
#include "util/result/records.hpp"
#include "util/topology/nccl_path.hpp"

namespace fabmark {
namespace {

double figure_of(const std::string& text, const char* name, double if_absent = 0) {
    const auto figure = figure_in(text);
    if (!figure && !text.empty()) {
        throw Error(name, " must be a number that is not negative, and is ", quote(text));
    }
    return figure.value_or(if_absent);
}

std::string checked_count(const std::string& text, const char* name) {
    if (!count_in(without_point(text))) {
        throw Error(name, " must be a whole number, and is ", text.empty() ? "missing" : quote(text));
    }
    return std::string(without_point(text));
}

Validation validation_of(const std::string& word) {
    if (word == "pass" || word == "fail") {
        return word == "pass" ? Validation::pass : Validation::fail;
    }
    if (!word.empty() && word != "off") {
        throw Error("validation must be pass, fail or off, and is ", quote(word));
    }
    return Validation::off;
}

}  // namespace

void require_known_schema(std::string_view schema) {
    const auto number = count_in(without_point(schema));
    if (!number || *number < 1 || *number > results_schema) {
        throw Error("the schema is ", schema.empty() ? "missing" : quote(schema), ", and this release reads up to ",
                    results_schema, number > results_schema ? "; use a newer Fabmark" : "");
    }
}

void Entry::take(std::string_view pointer, std::string_view value) {
    using Field = std::pair<std::string_view, std::string Entry::*>;
    static constexpr std::array fields{Field{"/record", &Entry::record},
                                       Field{"/run", &Entry::run},
                                       Field{"/benchmark", &Entry::benchmark},
                                       Field{"/bytes", &Entry::bytes},
                                       Field{"/type", &Entry::type},
                                       Field{"/ranks", &Entry::ranks},
                                       Field{"/nodes", &Entry::nodes},
                                       Field{"/validation", &Entry::validation},
                                       Field{"/path", &Entry::path},
                                       Field{"/status", &Entry::status},
                                       Field{"/message", &Entry::message},
                                       Field{"/reason", &Entry::reason},
                                       Field{"/latency_us/mean", &Entry::latency},
                                       Field{"/latency_us/p99", &Entry::latency_p99},
                                       Field{"/latency_us/slowest_rank", &Entry::slowest_rank},
                                       Field{"/bandwidth_MBps/mean", &Entry::bandwidth},
                                       Field{"/bandwidth_MBps/p99", &Entry::bandwidth_p99},
                                       Field{"/busbw_GBps/mean", &Entry::busbw},
                                       Field{"/overlap/pure_us", &Entry::pure},
                                       Field{"/overlap/percent", &Entry::overlap}};
    for (const auto& [name, member] : fields) {
        if (name == pointer) {
            this->*member = value;
            return;
        }
    }
    constexpr std::string_view in_method = "/method/";
    if (pointer.starts_with(in_method)) {
        method.emplace_back(pointer.substr(in_method.size()), value);
    } else if (pointer.starts_with("/remarks/")) {
        remarks.emplace_back(value);
    }
}

bool Entry::is_own() const {
    const std::string_view kind = record;
    return kind != "result" && kind != "run" && kind != "skip" && kind != "end";
}

void RecordReader::begin(StoredRun run, const Entry& entry) {
    run.source = input_.place();
    run.id = entry.run;
    const Launch launch{input_.results.add_run(std::move(run)), checked_count(entry.ranks, "ranks"),
                        checked_count(entry.nodes, "nodes")};
    launches_.insert_or_assign(entry.run, launch);
    launches_.insert_or_assign("", launch);
}

const RecordReader::Launch& RecordReader::launch_of(const Entry& entry) const {
    const auto launch = launches_.find(entry.run);
    if (launch == launches_.end()) {
        throw Error("no run record comes before this line, so its ranks and set-up are unknown");
    }
    return launch->second;
}

void RecordReader::add_own(const Entry& entry, const StoredFields& fields) {
    Results& results = input_.results;
    const auto reader = results.own_readers.find(entry.record.substr(0, entry.record.find('_')));
    if (reader == results.own_readers.end()) {
        return;
    }
    StoredRun& run = results.runs[launch_of(entry).index];
    std::shared_ptr<OwnRecords>& records = run.own[reader->first];
    if (!records) {
        records = reader->second();
    }
    ++run.own_records;
    results.count_rows(records->add(fields));
}

void RecordReader::add(const Entry& entry) {
    const Launch& launch = launch_of(entry);
    StoredRun& run = input_.results.runs[launch.index];
    if (entry.record == "result") {
        add_result(entry, launch);
    } else if (entry.record == "skip") {
        run.skips[entry.benchmark] = entry.reason;
    } else {
        run.ending = entry.status == "ok" ? Ending::ok : (entry.status == "fail" ? Ending::wrong_data : Ending::error);
        run.message = entry.message;
    }
}

std::size_t RecordReader::series_of(const Entry& entry, const Launch& launch) {
    const std::string ranks = entry.ranks.empty() ? launch.ranks : checked_count(entry.ranks, "ranks");
    const std::string nodes = entry.nodes.empty() ? launch.nodes : checked_count(entry.nodes, "nodes");
    // A row that failed its check has no figures, but like every row of a bandwidth test it has a window.
    bool is_rate = !entry.bandwidth.empty();
    std::string key = entry.benchmark + '\0' + entry.type + '\0' + ranks + '\0' + nodes;
    for (const auto& [name, value] : entry.method) {
        key.append(1, '\0').append(name).append(1, '\0').append(value);
        is_rate = is_rate || name == "window";
    }
    const auto [known, is_new] = series_.try_emplace(is_rate ? key + '/' : key);
    if (is_new) {
        Traits traits(entry.method.begin(), entry.method.end());
        std::erase_if(traits, [](const auto& trait) { return trait.first == "shape" && trait.second == "none"; });
        traits["type"] = entry.type;
        traits["ranks"] = ranks;
        traits["nodes"] = nodes;
        known->second = input_.results.find_or_add({entry.benchmark, std::move(traits), is_rate});
    }
    return known->second;
}

void RecordReader::add_result(const Entry& entry, const Launch& launch) {
    if (entry.benchmark.empty()) {
        throw Error("the result names no benchmark");
    }
    Reading reading{launch.index, count_in(checked_count(entry.bytes, "bytes")).value_or(0),
                    validation_of(lower(entry.validation))};
    const std::size_t index = series_of(entry, launch);
    Series& series = input_.results.series[index];
    if (reading.validation != Validation::fail) {
        const bool overlaps = !entry.pure.empty();
        const std::string& figure = series.is_rate ? entry.bandwidth : (overlaps ? entry.pure : entry.latency);
        if (figure.empty()) {
            throw Error("the result has no mean of ", series.is_rate ? "bandwidth_MBps" : "latency_us");
        }
        reading.figure = figure_of(figure, "the mean");
        reading.p99 = overlaps ? 0 : figure_of(series.is_rate ? entry.bandwidth_p99 : entry.latency_p99, "p99");
        reading.slowest_rank = overlaps || series.is_rate ? 0 : figure_of(entry.slowest_rank, "slowest_rank");
        reading.busbw_gbps = figure_of(entry.busbw, "busbw_GBps");
        reading.overlap_percent = figure_of(entry.overlap, "the overlap", -1);
    }
    constexpr std::size_t most_remarks = 3;
    for (const std::string& remark : entry.remarks) {
        if (series.remarks.size() < most_remarks) {
            series.remarks.push_back(remark);
        }
    }
    if (!entry.path.empty() && std::exchange(series.paths[launch.index], entry.path) != entry.path) {
        std::string& of_all_tests = input_.results.runs[launch.index].setup[setup_names::path];
        of_all_tests = joint_path(of_all_tests, entry.path);
    }
    input_.results.add_reading(index, reading);
}

}  // namespace fabmark
