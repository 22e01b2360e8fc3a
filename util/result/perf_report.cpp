#include "util/result/perf_report.hpp"

#include <algorithm>

#include "config.h"
#include "util/output.hpp"
#include "util/result/perf_table.hpp"
#include "util/result/plateau.hpp"
#include "util/result/remarks.hpp"
#include "util/text.hpp"
#include "util/topology/nccl_path.hpp"
#include "util/validate/generators.hpp"

namespace fabmark::perf {
namespace {

std::string banner(const Options& options, const std::vector<Device>& devices) {
    return concat(PACKAGE_STRING, ": ", counted(devices.size(), "rank"), " on ", counted(count_nodes(devices), "node"),
                  options.checks > 0 ? ", results checked" : ", results NOT checked");
}

std::string traffic_text(const Traffic& traffic) {
    std::uint32_t hash = 0;
    for (const std::vector<double>& row : traffic.matrix) {
        for (const double cell : row) {
            hash = generators::hash(hash, generators::position_of(static_cast<std::uint64_t>(std::min(cell, 1e18))));
        }
    }
    return traffic.matrix.empty() ? concat("spread:", traffic.spread) : concat("matrix:", std::hex, hash);
}

// An option at its default is left out, so that a later option does not set old results apart.
Method method_of(const Request& request, const TableRow& row, bool in_place, int group_ranks) {
    const Options& o = request.options;
    Method method{{"buffers", "device,device"},
                  {"in_place", in_place},
                  {"op", word_of(row.reduction)},
                  {"group_ranks", static_cast<std::uint64_t>(group_ranks)}};
    const auto add = [&](const char* name, auto value, decltype(value) usual) {
        if (value != usual) {
            method[name] = static_cast<std::uint64_t>(value);
        }
    };
    const Options usual;
    add("threads", o.threads, usual.threads);
    add("gpus", o.gpus, usual.gpus);
    add("aggregated", o.aggregated, usual.aggregated);
    add("blocking", o.blocking, usual.blocking);
    add("graph_launches", o.graph_launches, usual.graph_launches);
    add("nonblocking", o.nonblocking, usual.nonblocking);
    add("null_stream", o.null_stream, usual.null_stream);
    add("group_streams", o.streams, usual.streams);
    add("communicators", o.communicators, usual.communicators);
    add("cta_policy", o.cta_policy.value_or(-1), -1);
    add("traffic_class", o.traffic_class.value_or(-1), -1);
    add("cuda_malloc", o.cuda_malloc, usual.cuda_malloc);
    add("registration", o.registration, usual.registration);
    add("unalign", o.unalign, usual.unalign);
    add("send_recv", o.send_recv, usual.send_recv);
    add("device_kernel", o.device_kernel, usual.device_kernel);
    add("device_blocks", o.device_kernel > 0 ? o.device_blocks : 0, 0);
    add("timed_singly", o.per_iteration, usual.per_iteration);
    if (const Split& split = request.variables.split; split.operation != '&' || split.operand != 0) {
        method["split"] = concat("rank", split.operation, split.operand);
    }
    if (row.root >= 0) {
        method["root"] = concat(row.root);
    }
    if (request.program.kind == Kind::alltoallv) {
        method["traffic"] = traffic_text(request.variables.traffic);
    }
    if (request.program.kind == Kind::neighbor_exchange && !o.grid.empty()) {
        method["grid"] = join(o.grid, "x");
    }
    return method;
}

std::string sweep_name(const Program& program, const TableRow& row) {
    return concat(word_of(row.type), program.pattern.reduces ? ' ' + word_of(row.reduction) : "",
                  row.root >= 0 ? concat(", root ", row.root) : "");
}

std::string plateau_text(const Plateau& plateau) {
    const std::string rate = fixed(plateau.bandwidth) + " GB/s of bus bandwidth";
    return plateau.is_reached()
               ? concat(rate, ", from ", plateau.first_bytes, " to ", plateau.last_bytes, " bytes")
               : concat("not shown by these sizes; ", rate, " at the largest, ", plateau.last_bytes, " bytes");
}

}  // namespace

Report::Report(Team& threads, const Request& request, Setting setting)
    : threads_(threads), request_(request), options_(request.options), setting_(std::move(setting)) {
    threads_.on_rank_0([&] {
        store_.begin(options_.common, setting_.run);
        if (!options_.json_path.empty()) {
            json_.emplace(options_, setting_.opening);
        }
        print(concat(json_ ? comment_lines({"Writing JSON output to " + printable(json_->path())}) : "",
                     comment_lines({banner(options_, setting_.opening.devices)}), comment_lines(setting_.run.notes),
                     table_heading(options_, setting_.opening)));
    });
}

void Report::add(TableRow row, const Load& load, const std::array<Checked, 2>& checked) {
    if (options_.checks > 0) {
        count_faults(row, checked);
    }
    for (const Figures& figures : row.placements) {
        busbw_gbps_.add(figures.busbw_gbps);
        relative_time_.add(figures.own_s / figures.summary.ranks.mean_s);
        if (threads_.rank() == 0) {
            curves_[sweep_name(request_.program, row)][row.bytes].add(figures.busbw_gbps);
        }
    }
    const bool is_stored = RowStore::keeps_rows(options_.common);
    const std::string path = is_stored ? path_taken() : "";
    threads_.on_rank_0([&] {
        if (is_stored) {
            store(row, load, path);
        }
        if (json_) {
            json_->add(row);
        }
        print(table_row(options_, row));
        store_.after_row();
    });
}

void Report::count_faults(TableRow& row, const std::array<Checked, 2>& checked) {
    for (const std::size_t in_place : {0U, 1U}) {
        const Checked& own = checked.at(in_place);
        std::array sums{static_cast<double>(own.failures), static_cast<double>(own.wrong_elements)};
        threads_.combine(sums, Team::Combine::sum);
        failed_checks_ += static_cast<std::uint64_t>(sums[0]);
        row.placements.at(in_place).wrong_elements = static_cast<std::uint64_t>(sums[1]);
        if (sums[0] > 0 && failure_.empty()) {
            const auto first =
                threads_.first_complaint(own.failures > 0 ? std::optional(own.first_fault) : std::nullopt);
            failure_ = concat("wrong result at size ", row.bytes, " (", sweep_name(request_.program, row),
                              in_place == 1 ? ", in place" : "", ") on ", first.value().text);
            print_error(threads_.rank() == 0 ? concat(request_.called_as, ": ", failure_, '\n') : "");
        }
    }
}

void Report::store(const TableRow& row, const Load& load, const std::string& path) {
    for (const std::size_t in_place : {0U, 1U}) {
        const Figures& figures = row.placements.at(in_place);
        Row stored{{row.type, row.bytes / size_of(row.type)},
                   {.message_bytes = row.bytes,
                    .collective_bytes = static_cast<double>(load.algorithm_bytes),
                    .bus_factor = load.bus_factor},
                   figures.summary};
        if (figures.wrong_elements) {
            stored.validation = *figures.wrong_elements == 0 ? Validation::pass : Validation::fail;
            stored.checked = options_.checks;
        }
        const ResultInfo info{.benchmark = concat(request_.program.name, "_perf"),
                              .type = word_of(row.type),
                              .method = method_of(request_, row, in_place == 1, setting_.group_ranks),
                              .path = path};
        store_.add(info, stored);
    }
}

void Report::add_remarks(const std::vector<std::string>& own) {
    const auto all = threads_.gather(comment_lines(own));
    threads_.on_rank_0([&] { print(join(all, "")); });
}

std::string Report::path_taken() {
    std::set<std::string> all;
    for (const std::string& text : threads_.gather(join(setting_.transports(), "\n"))) {
        const auto transports = split(text, '\n');
        all.insert(transports.begin(), transports.end());
    }
    all.erase("");
    return all.empty() && setting_.group_ranks == 1 ? "none" : path_text(all);
}

std::string Report::slowest_rank_remark() {
    const double most = threads_.max(relative_time_.value());
    const auto thread = static_cast<int>(threads_.max(relative_time_.value() == most ? threads_.rank() : 0));
    if (threads_.size() == 1) {
        return "Slowest rank: unknown, since one thread times all ranks.";
    }
    std::vector<int> ranks;
    for (int gpu = 0; gpu < options_.gpus; ++gpu) {
        ranks.push_back(thread * options_.gpus + gpu);
    }
    return concat("Slowest rank: ", rank_list(ranks), " on ",
                  printable(threads_.hosts()[static_cast<std::size_t>(thread)]), ", ",
                  fixed(100 * std::max(most - 1, 0.0), 1), "% above the mean of the ranks.");
}

// Of several sweeps, only the slowest and the fastest.
std::vector<std::string> Report::plateau_remarks() const {
    if (has_wrong_data()) {
        return {"Plateau: none, since wrong data makes the figures void."};
    }
    if (setting_.group_ranks == 1) {
        return {"Plateau: none. A communicator has one rank, so nothing was communicated."};
    }
    std::multimap<double, std::pair<std::string, Plateau>> plateaus;
    for (const auto& [name, means] : curves_) {
        std::map<std::uint64_t, double> curve;
        for (const auto& [bytes, mean] : means) {
            curve[bytes] = mean.value();
        }
        const Plateau plateau = plateau_of(curve);
        plateaus.emplace(plateau.bandwidth, std::pair(name, plateau));
    }
    const auto& slowest = plateaus.begin()->second;
    const auto& fastest = plateaus.rbegin()->second;
    if (plateaus.size() == 1) {
        return {concat("Plateau: ", plateau_text(slowest.second), '.')};
    }
    return {concat("Plateau: ", plateau_text(fastest.second), " (", fastest.first, ", the fastest sweep)."),
            concat("Plateau: ", plateau_text(slowest.second), " (", slowest.first, ", the slowest sweep).")};
}

bool Report::finish(const MemoryUse& memory, const std::string& nccl_error) {
    constexpr double accepted_share = 0.9;
    // Unlike groups have unlike figures, and the table has the first one's.
    const double mean_gbps = threads_.sum(threads_.rank() == 0 ? busbw_gbps_.value() : 0);
    Closing closing{failed_checks_, mean_gbps, {}, nccl_error, memory};
    if (const auto least = request_.variables.min_busbw_gbps) {
        closing.is_fast_enough = setting_.group_ranks > 1 && mean_gbps >= accepted_share * *least;
    }
    const bool is_slow = closing.is_fast_enough == false;
    const std::string slowest = slowest_rank_remark();
    const std::string path = path_taken();
    threads_.on_rank_0([&] {
        std::vector<std::string> remarks = plateau_remarks();
        remarks.insert(remarks.end(), {slowest, "Path: " + path + '.'});
        print(table_footer(options_, request_.called_as, closing, remarks));
        if (is_slow) {
            print_error(concat(request_.called_as, ": NCCL_TESTS_MIN_BW is not met: ",
                               setting_.group_ranks == 1 ? "one rank communicates nothing"
                                                         : "the mean bus bandwidth is more than a tenth below it",
                               '\n'));
        }
        if (json_) {
            json_->end(closing);
        }
        store_.end(failure_);
    });
    return !has_wrong_data() && !is_slow;
}

}  // namespace fabmark::perf
