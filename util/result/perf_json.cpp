#include "util/result/perf_json.hpp"

#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <iomanip>
#include <nlohmann/json.hpp>

#include "util/error.hpp"
#include "util/output.hpp"
#include "util/result/records.hpp"
#include "util/result/settings.hpp"

namespace fabmark::perf {
namespace {

constexpr int format_version = 3;
constexpr const char* unfinished_ending = "\n]}\n";

// nccl-tests writes booleans as strings, and reals with six decimals.
const char* truth(bool value) { return value ? "true" : "false"; }
double real(double value) { return std::round(value * 1e6) / 1e6; }

Record microseconds(const std::vector<double>& samples_s) {
    Record list = Record::array();
    for (const double seconds : samples_s) {
        list.push_back(real(seconds * 1e6));
    }
    return list;
}

Record config_of(const Options& o, const std::vector<Device>& devices) {
    Record list = Record::array();
    for (std::size_t i = 0; i < devices.size(); i += static_cast<std::size_t>(o.process_gpus())) {
        const Device& device = devices[i];
        list.push_back({{"rank", i},
                        {"group", device.group},
                        {"pid", device.pid},
                        {"hostname", device.short_host()},
                        {"device", device.index},
                        {"device_hex", device.bus_id()},
                        {"device_info", device.name}});
    }
    const bool multiplies = o.step_factor > 1;
    return {{"nthreads", o.threads},
            {"ngpus", o.gpus},
            {"minimum_bytes", o.min_bytes},
            {"maximum_bytes", o.max_bytes},
            {multiplies ? "step_factor" : "step_bytes", multiplies ? o.step_factor : o.step_bytes},
            {"warmup_iters", o.warmup},
            {"iterations", o.iterations},
            {"aggregated_iterations", o.aggregated},
            {"validation", o.checks},
            {"graph", o.graph_launches},
            {"blocking_collectives", truth(o.blocking != Blocking::no)},
            {"per_iter_timing", truth(o.per_iteration)},
            {"per_iter_skip", o.skipped_iterations},
            {"parallel_init", truth(o.parallel_init)},
            {"devices", list}};
}

Record iterations_of(const Options& options, const Figures& figures) {
    const IterationStats stats(figures.samples_s, options.skipped_iterations);
    Record record{{"skipped_iterations", options.skipped_iterations},
                  {"min_us", real(stats.min)},
                  {"max_us", real(stats.max)},
                  {"avg_us", real(stats.mean)},
                  {"p50_us", real(stats.p50)},
                  {"p95_us", real(stats.p95)},
                  {"p99_us", real(stats.p99)},
                  {"stdev_us", real(stats.deviation)},
                  {"cv_pct", real(stats.variation_percent())},
                  {"times_us", microseconds(figures.samples_s)}};
    for (const std::vector<double>& samples_s : figures.process_samples_s) {
        record["per_process_max_times_us"].push_back(microseconds(samples_s));
    }
    return record;
}

// The members of an object, without its braces.
std::string members_of(const Record& object) {
    const std::string text = json_text(object);
    return text.substr(1, text.size() - 2);
}

}  // namespace

JsonFile::JsonFile(const Options& options, const Opening& opening)
    : options_(options), path_(options.json_path), file_(std::fopen(path_.c_str(), "wxe"), std::fclose) {
    for (int number = 0; !file_ && errno == EEXIST; ++number) {
        path_ = concat(options.json_path, '.', number);
        file_.reset(std::fopen(path_.c_str(), "wxe"));
    }
    if (!file_) {
        throw Error("cannot write to ", quote(path_), ": ", system_error_text());
    }
    Record settings = Record::array();
    for (const auto& [name, value] : recorded_settings()) {
        settings.push_back(concat(name, '=', value));
    }
    const Record start{{"version", format_version},
                       {"start_time", local_time()},
                       {"args", opening.words},
                       {"env", settings},
                       {"nccl_version", opening.library_version},
                       {"config", config_of(options, opening.devices)}};
    write(concat('{', members_of(start), R"(,"results":[)"), unfinished_ending);
}

void JsonFile::add(const TableRow& row) {
    Record record{{"size", row.bytes},
                  {"count", row.count},
                  {"type", word_of(row.type)},
                  {"redop", word_of(row.reduction)},
                  {"root", concat(std::setw(6), row.root)}};
    for (const bool in_place : {false, true}) {
        const Figures& figures = row.placements.at(in_place ? 1 : 0);
        const std::string name = in_place ? "in_place" : "out_of_place";
        record[name] = {
            {options_.cpu_time ? "cpu_time" : "time", real(figures.shown_us(options_))},
            {"alg_bw", real(figures.algbw_gbps)},
            {"bus_bw", real(figures.busbw_gbps)},
            {"nwrong", figures.wrong_elements ? Record(static_cast<double>(*figures.wrong_elements)) : Record()}};
        if (options_.per_iteration) {
            record[name + "_per_iter"] = iterations_of(options_, figures);
        }
    }
    record["actual_iterations"] = options_.iterations;
    record["experiment_name"] = "";
    write(concat(std::exchange(has_rows_, true) ? ",\n" : "\n", json_text(record)), unfinished_ending);
}

void JsonFile::end(const Closing& closing) {
    const Record rest{
        {"out_of_bounds", {{"count", closing.failed_checks}, {"okay", truth(closing.failed_checks == 0)}}},
        {"average_bus_bandwidth",
         {{"bandwidth", real(closing.mean_busbw_gbps)},
          {"okay", closing.is_fast_enough ? truth(*closing.is_fast_enough) : "unchecked"}}},
        {"errors", Record::array({closing.nccl_error})},
        {"end_time", local_time()}};
    write("", concat("\n],", members_of(rest), "}\n"));
    if (std::fclose(file_.release()) != 0) {
        throw Error("cannot write to ", quote(path_), ": ", system_error_text());
    }
}

void JsonFile::write(const std::string& text, const std::string& ending) {
    lseek(fileno(file_.get()), static_cast<off_t>(kept_bytes_), SEEK_SET);
    write_all(fileno(file_.get()), text + ending, quote(path_));
    kept_bytes_ += text.size();
}

}  // namespace fabmark::perf
