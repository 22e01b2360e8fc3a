#include "util/result/records.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <nlohmann/json.hpp>

#include "config.h"
#include "util/options/osu_options.hpp"
#include "util/options/osu_values.hpp"
#include "util/result/settings.hpp"
#include "util/text.hpp"

namespace fabmark {
namespace {

// Six significant digits are more than any clock gives.
double rounded(double value) {
    std::array<char, 32> text{};
    const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::general, 6).ptr;
    std::from_chars(text.begin(), end, value);
    return value;
}

// `figure` turns an iteration's time into the unit of the record, so p99 is always the slow end.
template <class Figure>
Record figures(const Row& row, const std::vector<double>& percentiles, Figure figure) {
    const Summary& summary = row.summary;
    Record values{{"mean", rounded(figure(summary.ranks.mean_s))},
                  {"median", rounded(figure(summary.median_s))},
                  {"p99", rounded(figure(summary.p99_s))},
                  {"worst", rounded(figure(summary.worst_s))},
                  {"fastest_rank", rounded(figure(summary.ranks.min_s))},
                  {"slowest_rank", rounded(figure(summary.ranks.max_s))}};
    if (!summary.has_samples) {
        for (const char* name : {"median", "p99", "worst"}) {
            values.erase(name);
        }
    }
    for (std::size_t i = 0; i < percentiles.size(); ++i) {
        values[concat('p', std::setprecision(12), percentiles[i])] = rounded(figure(summary.tails_s[i]));
    }
    return values;
}

void add_figures(Record& record, const Row& row, const std::vector<double>& percentiles) {
    const auto add = [&](const char* name, auto figure) { record[name] = figures(row, percentiles, figure); };
    add("latency_us", [&](double s) { return row.latency_us(s); });
    if (row.work.messages > 0) {
        add("bandwidth_MBps", [&](double s) { return row.bandwidth_mbps(s); });
        add("messages_per_s", [&](double s) { return row.messages_per_s(s); });
    }
    if (row.work.collective_bytes > 0 && !row.summary.overlap) {
        add("algbw_GBps", [&](double s) { return row.algbw_gbps(s); });
        add("busbw_GBps", [&](double s) { return row.algbw_gbps(s) * row.work.bus_factor; });
    }
    if (const auto& overlap = row.summary.overlap) {
        if (row.work.collective_bytes > 0) {
            record["algbw_GBps"] = {{"mean", rounded(row.algbw_gbps(overlap->pure.mean_s))}};
            record["busbw_GBps"] = {{"mean", rounded(row.algbw_gbps(overlap->pure.mean_s) * row.work.bus_factor)}};
        }
        record["overlap"] = {{"percent", rounded(overlap->percent)},
                             {"pure_us", rounded(row.latency_us(overlap->mean.pure))},
                             {"pure_median_us", rounded(row.latency_us(overlap->pure_median_s))},
                             {"post_us", rounded(row.latency_us(overlap->mean.post))},
                             {"compute_us", rounded(row.latency_us(overlap->mean.compute))},
                             {"test_us", rounded(row.latency_us(overlap->mean.test))},
                             {"wait_us", rounded(row.latency_us(overlap->mean.wait))}};
    }
    if (row.summary.has_samples) {
        record["spread"] = rounded(row.summary.spread);
    }
    record["slowest_rank"] = row.summary.ranks.slowest_rank;
    for (const EventCounts& counts : row.counts) {
        record["counters"][counts.event] = counts.by_rank;
    }
}

std::string neighborhood_text(const Neighborhood& neighborhood) {
    return neighborhood.edges ? "graph:" + neighborhood.edges->digest()
                              : concat("cart:", neighborhood.dimensions, ':', neighborhood.radius);
}

Record pcie_record(const PcieLink& link) {
    return {{"lanes", static_cast<int>(link.lanes)},
            {"GT_per_s", link.gt_per_s},
            {"max_lanes", static_cast<int>(link.most_lanes)},
            {"max_GT_per_s", link.most_gt_per_s}};
}

Record node_record(const Node& node) {
    Record nics = Record::array();
    for (const Nic& nic : node.nics) {
        nics.push_back({{"name", nic.name},
                        {"kind", nic.kind},
                        {"up", nic.is_up},
                        {"Gbps", nic.gbps},
                        {"pci", nic.pci_address},
                        {"numa", nic.numa},
                        {"driver", nic.driver},
                        {"firmware", nic.firmware},
                        {"cable", nic.cable},
                        {"pcie", pcie_record(nic.pcie)}});
    }
    return {{"host", node.host},
            {"cpu", node.cpu},
            {"kernel", node.kernel},
            {"gpu_driver", node.gpu_driver},
            {"nics", nics}};
}

void add_surroundings(Record& placement, const Surroundings& near) {
    placement["numa"] = near.numa;
    placement["nics"] = near.nics;
    placement["nic_path"] = near.nic_path;
    if (placement.contains("gpu")) {
        placement["gpu"]["numa"] = near.gpu_numa;
        placement["gpu"]["pcie"] = pcie_record(near.gpu_pcie);
    }
}

}  // namespace

Method method_of(const Options& o, unsigned groups) {
    Method method{{"buffers", concat(name_of(o.places[0]), ',', name_of(o.places[1]))}};
    const auto add = [&](unsigned group, const char* name, Method::mapped_type value) {
        if ((groups & group) != 0) {
            method[name] = std::move(value);
        }
    };
    add(takes::shapes, "shape", o.shape.description());
    add(takes::buffer_count, "fresh_buffers", o.fresh_buffers);
    add(takes::pairs, "pairs", o.pairs ? concat(*o.pairs) : "all");
    add(takes::test_calls, "test_calls", o.test_calls);
    add(takes::test_calls, "busy_loop", word_of(o.busy_target));
    add(takes::threads | takes::forks, "workers", join(o.workers, ":"));
    add(takes::partitions, "partitions", o.partitions);
    add(takes::in_place, "in_place", o.in_place);
    add(takes::root, "root", o.rotate_root ? "rotate" : concat(o.root));
    add(takes::neighbors, "neighbors", neighborhood_text(o.neighborhood));
    add(takes::epochs, "window_kind", word_of(o.window_kind));
    add(takes::epochs, "sync", word_of(o.epoch));
    add(takes::epochs, "timed_singly", !o.percentiles.empty() || o.graphs.any());
    if (o.needs_gpu() && o.back_end != "cuda") {
        method["back_end"] = o.back_end;
    }
    if (o.sessions) {
        method["sessions"] = true;
    }
    return method;
}

Record run_record(const std::string& run_id, const RunInfo& run) {
    Record placements = Record::array();
    for (const Placement& placement : run.placements) {
        Record entry{{"host", placement.host}, {"cores", placement.cores}};
        if (!placement.gpu_name.empty()) {
            entry["gpu"] = {
                {"uuid", placement.gpu_uuid}, {"name", placement.gpu_name}, {"pci", placement.gpu_pci_address}};
        }
        if (!run.hardware.ranks.empty()) {
            add_surroundings(entry, run.hardware.ranks[placements.size()]);
        }
        placements.push_back(std::move(entry));
    }
    Record hardware = Record::array();
    for (const Node& node : run.hardware.nodes) {
        hardware.push_back(node_record(node));
    }
    auto versions = run.versions;
    versions["fabmark"] = PACKAGE_VERSION;
    return {{"record", "run"},
            {"schema", results_schema},
            {"run", run_id},
            {"label", run.label},
            {"time", utc_now()},
            {"ranks", run.placements.size()},
            {"nodes", count_nodes(run.placements)},
            {"versions", versions},
            {"placement", placements},
            {"settings", recorded_settings()},
            {"notes", run.notes},
            {"hardware", hardware},
            {"core_to_core_ns", std::round(run.hardware.core_to_core_ns * 10) / 10},
            {"warnings", remarks_on_hardware(run.hardware)}};
}

Record result_record(const std::string& run_id, const ResultInfo& info, const Row& row) {
    Record record{{"record", "result"},
                  {"run", run_id},
                  {"benchmark", info.benchmark},
                  {"bytes", row.point.bytes()},
                  {"sent_bytes", row.work.message_bytes},
                  {"type", info.type},
                  {"iterations", row.summary.iterations},
                  {"warmup", row.summary.warmup}};
    if (!info.test.empty()) {
        record["test"] = info.test;
    }
    if (info.ranks > 0) {
        record["ranks"] = info.ranks;
        record["nodes"] = info.nodes;
        record["members"] = rank_list(info.members);
    }
    // A library that delivers wrong data has no figures worth keeping.
    if (row.validation != Validation::fail) {
        add_figures(record, row, info.percentiles);
    }
    record["validation"] = std::array{"off", "pass", "fail"}.at(static_cast<std::size_t>(row.validation));
    record["checked"] = row.checked;
    Record& method = record["method"] = Record::object();
    for (const auto& entry : info.method) {
        std::visit([&](const auto& value) { method[entry.first] = value; }, entry.second);
    }
    if (row.work.messages > 0) {
        method["window"] = row.point.window;
    }
    if (!info.path.empty()) {
        record["path"] = info.path;
    }
    if (!info.remarks.empty()) {
        record["remarks"] = info.remarks;
    }
    return record;
}

Record skip_record(const std::string& run_id, const std::string& benchmark, const std::string& reason) {
    return {{"record", "skip"}, {"run", run_id}, {"benchmark", benchmark}, {"reason", reason}};
}

Record own_record(const std::string& run_id, const std::string& kind, const OwnFields& fields) {
    Record record{{"record", kind}, {"run", run_id}};
    for (const auto& [name, value] : fields) {
        if (const auto* numbers = std::get_if<std::vector<double>>(&value)) {
            Record& list = record[name] = Record::array();
            for (const double number : *numbers) {
                list.push_back(std::isfinite(number) ? rounded(number) : 0);
            }
        } else if (!std::holds_alternative<double>(value)) {
            record[name] = std::visit([](const auto& plain) { return Record(plain); }, value);
        } else if (std::isfinite(std::get<double>(value))) {
            record[name] = rounded(std::get<double>(value));
        }
    }
    return record;
}

Record end_record(const std::string& run_id, const std::string& status, const std::string& message) {
    Record record{{"record", "end"}, {"run", run_id}, {"status", status}};
    if (!message.empty()) {
        record["message"] = message;
    }
    return record;
}

std::string json_text(const Record& record) { return record.dump(-1, ' ', false, Record::error_handler_t::replace); }

}  // namespace fabmark
