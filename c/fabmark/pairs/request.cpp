#include "c/fabmark/pairs/request.hpp"

#include <unistd.h>

#include <filesystem>

#include "util/limits.hpp"
#include "util/options/text_file.hpp"
#include "util/options/values.hpp"
#include "util/output.hpp"
#include "util/result/results_file.hpp"

namespace fabmark::command::pairs {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage =
    "pairs [options]\n\n"
    "Finds the slow node, NIC or link. It measures latency, and bandwidth in both directions, between all\n"
    "nodes, ranks or GPUs, and then retests the suspects alone. Start a rank for each NIC or GPU of each node.";

constexpr std::uint64_t quick_partners = 6;

std::vector<Option> own_options(Request& request, std::optional<Place>& place) {
    Plan& plan = request.plan;
    return {
        {0, "between", "WHAT",
         "nodes, one rail at a time; or all ranks, or all gpus (default: nodes, if there are several)",
         [&](Text v) {
             request.between = parse_word<Between>(
                 v, {{"nodes", Between::nodes}, {"ranks", Between::ranks}, {"gpus", Between::gpus}});
         }},
        {0, "buffers", "WHERE", "host or device (default: host; device for gpus and NCCL)",
         [&](Text v) {
             place = parse_word<Place>(v, {{"host", Place::host}, {"device", Place::device}});
         }},
        {0, "nccl", "", "Send with NCCL in place of MPI", [&](Text) { plan.uses_nccl = true; }},
        {0, "rails", "COUNT", "Test the first COUNT rails (default: the ranks with a NIC or GPU of their own)",
         [&](Text v) { request.rails = parse_number(v, 1, limits::paired_ranks); }},
        {0, "quick", "", concat("The same as --partners ", quick_partners),
         [&](Text) { plan.partners = quick_partners; }},
        {0, "partners", "COUNT", "Pair each with this many others, and not with all",
         [&](Text v) { plan.partners = parse_number(v, 3, limits::paired_ranks); }},
        {'m', "message-size", "SIZE", "The largest message (default 4M; 32M in device buffers)",
         [&](Text v) { plan.message_bytes = parse_number(v, 8, 1 << 30); }},
        {'i', "iterations", "COUNT", "Time this many windows in each direction (default: until they are steady)",
         [&](Text v) { request.options.iterations = parse_number(v, 1, limits::gpu_iterations); }},
        {0, "tolerance", "PERCENT", "A link this far below its like is slow (default 20)",
         [&](Text v) { plan.tolerance = parse_real(v.substr(0, v.size() - (v.ends_with('%') ? 1 : 0)), 1, 99) / 100; }},
        {0, "dead-after", "SECONDS", "A pair that has not answered by then is dead (default 30)",
         [&](Text v) { request.patience_s = parse_real(v, 0.1, limits::watchdog_seconds); }},
        {0, "exclude-file", "FILE", "Write the bad hosts to FILE, one a line, for Slurm's --exclude", [&](Text v) {
             if (v.empty() || v.starts_with('-')) {
                 throw Error("expected the name of a file");
             }
             request.exclude_path = v;
         }}};
}

}  // namespace

bool read_request(const Words& words, Request& request) {
    std::optional<Place> place;
    std::vector<Option> table = request.launching.options();
    for (const auto& more :
         {own_options(request, place), hint_options(request.hints), common_option_table(request.options.common)}) {
        std::copy_if(more.begin(), more.end(), std::back_inserter(table),
                     [](const Option& o) { return o.name != "nics"; });
    }
    for (Option& option : table) {
        option.help = option.name == "results" ? "Append the results to FILE, as JSON Lines" : option.help;
    }
    const auto others = parse_or_help(words, table, usage);
    if (!others) {
        return false;
    }
    if (!others->empty()) {
        throw Error("unexpected word ", quote(others->front()),
                    upper(others->front()) == "D" ? "; give --buffers device" : "");
    }
    Plan& plan = request.plan;
    const bool needs_device = plan.uses_nccl || request.between == Between::gpus;
    if (needs_device && place == Place::host) {
        throw Error(plan.uses_nccl ? "--nccl" : "--between gpus", " needs device buffers; leave --buffers out");
    }
    const CommonOptions& common = request.options.common;
    require_json_lines(common.results_path);
    if (!request.exclude_path.empty() && !common.results_path.empty() &&
        fs::weakly_canonical(fs::absolute(request.exclude_path)) ==
            fs::weakly_canonical(fs::absolute(common.results_path))) {
        throw Error("--exclude-file and --results name the same file");
    }
    request.patience_s =
        common.watchdog_s > 0 ? std::min(request.patience_s, common.watchdog_s / 2) : request.patience_s;
    plan.is_on_device = needs_device || place == Place::device;
    plan.is_checked = common.check;
    plan.link_gbps = request.hints.link_gbps;
    plan.message_bytes = plan.message_bytes > 0 ? plan.message_bytes : (plan.is_on_device ? 32UL : 4UL) << 20;
    request.options.places.fill(plan.is_on_device ? Place::device : Place::host);
    request.options.max_bytes = plan.message_bytes;
    return true;
}

void require_host_list(const std::string& path) {
    std::error_code absent;
    const bool exists = fs::exists(path, absent);
    if (fs::is_directory(path, absent)) {
        throw Error("cannot write to ", quote(path), ": it is a folder");
    }
    if (access((exists ? fs::path(path) : fs::absolute(path).parent_path() / ".").c_str(), W_OK) != 0) {
        throw Error("cannot write to ", quote(path), ": ", system_error_text());
    }
    const std::string text = fs::is_regular_file(path, absent) ? lower(read_text_file(path)) : "";
    if (text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_\n") != std::string::npos) {
        throw Error(quote(path), " holds something other than one host a line; name another file with --exclude-file");
    }
}

void write_host_list(const std::string& path, const Words& hosts) {
    std::string text;
    for (const std::string& host : hosts) {
        text += printable(host) + '\n';
    }
    write_file(path, text);
}

}  // namespace fabmark::command::pairs
