#include "util/import/nccl_log.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "util/result/settings.hpp"
#include "util/text.hpp"
#include "util/topology/nccl_path.hpp"

namespace fabmark {
namespace {

std::string without_mpi(const std::string& program) {
    return program.ends_with("_mpi") ? program.substr(0, program.size() - 4) : program;
}

std::string letters_of(const std::string& text) {
    std::string letters = lower(text);
    std::erase_if(letters, [](unsigned char c) { return std::isalpha(c) == 0; });
    return letters;
}

}  // namespace

StoredRun& NcclLog::run() { return table_.run ? context_.input.results.runs[*table_.run] : context_.run; }

bool NcclLog::read_heading(const LogLine& line) {
    const auto& words = line.words;
    const bool names_version = line.starts("# nccl-tests version ");
    const bool names_test = line.starts("# Collective test starting: ");
    const bool names_options = line.starts("# nThread ") || line.starts("nThread ");
    const bool names_device = line.starts("# Rank ") && line.has(" device ") && count_in(words[2]);
    const bool names_columns = (line.starts("# size ") || line.starts("# bytes ")) && line.has(" busbw");
    if (!names_version && !names_test && !names_options && !names_device && !names_columns) {
        return false;
    }
    // A launch that died before its first row must not lend its heading to the next.
    if (table_.run || (!table_.labels.empty() && !names_columns)) {
        finish();
    }
    if (names_version) {
        run().setup.emplace(setup_names::program, "nccl-tests " + words[3]);
        if (const auto code = count_in(line.word_after("nccl-library="))) {
            run().setup[setup_names::nccl] = nccl_version_text(*code);
        }
    } else if (names_test) {
        table_.benchmark = without_mpi(words[4]);
    } else if (names_options) {
        table_.devices.clear();
        const auto add = [&](const char* name, std::string_view mark, const char* usual) {
            const std::string value = line.word_after(mark);
            table_.traits[name] = value == usual ? "" : value;
        };
        add("threads", "nThread ", "1");
        add("gpus", "nGpus ", "1");
        add("aggregated", "agg iters: ", "1");
        add("graph_launches", "graph: ", "0");
        add("unalign", "unalign: ", "0");
    } else if (names_device) {
        const std::string model = line.rest_after("] ");
        table_.devices[*count_in(words[2])] = {line.word_after(" Group "), line.word_after(" on "), model};
    } else {
        table_.labels.assign(words.begin() + 1, words.end());
        table_.traits["clock"] = line.has("cputime") ? "cputime" : "";
    }
    return true;
}

bool NcclLog::read_footer(const LogLine& line) {
    if (!table_.run) {
        return false;
    }
    if (line.has("Out of bounds values")) {
        drop_fragment();
        const bool is_sound = line.word_after(": ") == "0";
        run().ending = is_sound ? Ending::ok : Ending::wrong_data;
        run().message = is_sound ? "" : line.text.substr(line.text.find("Out of"));
    } else if (line.starts("Test ") && (line.has(" failure ") || line.has(" timeout "))) {
        if (run().ending == Ending::cut_short) {
            run().ending = Ending::error;
            run().message = line.text;
        }
    } else if (line.starts("# Path: ")) {
        run().setup[setup_names::path] = line.text.substr(8, line.text.size() - 9);
    } else {
        return line.starts("# Collective test concluded");
    }
    return true;
}

// "node7:123:456 [0] NCCL INFO ...", perhaps after a part of a row.
void NcclLog::read_library_line(const LogLine& line) {
    const auto& words = line.words;
    const auto mark = std::find(words.begin(), words.end(), "NCCL");
    if (line.has("NCCL version ")) {
        run().setup[setup_names::nccl] = split(line.word_after("NCCL version "), '+')[0];
    }
    if (mark - words.begin() < 2) {
        return;
    }
    if (line.has(" set by environment to ") && words.end() - mark > 2 && is_recorded_setting(mark[2])) {
        const std::string value = line.rest_after(" set by environment to ");
        run().setup[mark[2]] = value.substr(0, value.size() - (value.ends_with('.') ? 1 : 0));
    }
    const std::string stuck = split(mark[-2], ':')[0];
    std::vector head(words.begin(), mark - 2);
    if (head.empty()) {
        std::set<std::string>& nics = nics_[stuck];
        const auto route = split(line.rest_after(" via NET/"), '/');
        if (route.size() > 1) {
            nics.insert(route[1].substr(0, route[1].find_first_not_of("0123456789")));
        }
    } else {
        // With no line end before it, the host's name or a launcher's tag sticks to the row's last field.
        for (std::size_t length = 1; length < stuck.size() && !nics_.contains(stuck); ++length) {
            if (nics_.contains(stuck.substr(length))) {
                head.push_back(stuck.substr(0, length));
                break;
            }
        }
        head.back() = head.back().substr(0, std::max<std::size_t>(head.back().find('['), 1));
        read_row(head);
    }
    if (const std::string transport = transport_in(line.text); !transport.empty()) {
        transports_.insert(transport);
        run().setup[setup_names::path] = path_text(transports_);
    }
}

void NcclLog::drop_fragment() {
    if (!table_.fragment.empty()) {
        context_.input.results.warn(table_.fragment_place,
                                    "this row is cut short or mixed with other text, and is left out");
        table_.fragment.clear();
    }
}

bool NcclLog::read_row(const std::vector<std::string>& words) {
    const bool has_table = !table_.labels.empty() || table_.run;
    if (starts_nccl_row(words) && (has_table || words.size() > 4)) {
        drop_fragment();
        table_.fragment_place = context_.input.place();
    } else if (!figure_in(words[0]) || words.size() < 4 || !figure_in(words[1]) || !figure_in(words[2])) {
        return false;
    } else if (table_.fragment.empty()) {
        if (has_table || !nics_.empty()) {
            context_.input.warn("this is only the end of a row, and is left out");
        }
        return has_table;
    }
    table_.fragment.insert(table_.fragment.end(), words.begin(), words.end());
    if (auto row = read_nccl_row(table_.fragment, table_.labels)) {
        table_.fragment.clear();
        if (!table_.run) {
            table_.mentioned_program = context_.mentioned_program;
            context_.run.ending = Ending::cut_short;
            Traits known;
            table_.run = context_.take_run(known);
        }
        table_.rows.push_back(std::move(*row));
    } else if (table_.fragment.size() > std::max<std::size_t>(table_.labels.size(), 13)) {
        drop_fragment();
    }
    return has_table || table_.run;
}

bool NcclLog::read(const LogLine& line) {
    if (line.has(" NCCL INFO ") || line.has(" NCCL WARN ") || line.starts("NCCL version ")) {
        read_library_line(line);
        return true;
    }
    return read_heading(line) || read_footer(line) || read_row(line.words);
}

void NcclLog::describe_devices() {
    std::set<std::string> hosts;
    std::set<std::string> models;
    std::multiset<std::string> group_hosts;
    for (const auto& [rank, device] : table_.devices) {
        hosts.insert(device.host);
        models.insert(device.model);
        if (device.group == table_.devices.begin()->second.group) {
            group_hosts.insert(device.host);
        }
    }
    // People trim the list when they post a log.
    if (!hosts.empty() && table_.devices.rbegin()->first + 1 == table_.devices.size()) {
        table_.traits["ranks"] = concat(table_.devices.size());
        table_.traits["nodes"] = concat(hosts.size());
        table_.traits["group_ranks"] = concat(group_hosts.size());
        run().group_nodes = std::set(group_hosts.begin(), group_hosts.end()).size();
        run().setup[setup_names::hosts] = join(hosts, ", ");
    }
    if (!models.empty()) {
        run().setup[setup_names::gpu] = join(models, ", ");
    }
    for (const auto& host : nics_) {
        run().links = std::max<std::uint64_t>(run().links, host.second.size());
    }
    // Every bus factor that is not 1 is 0 for one rank.
    if (std::any_of(table_.rows.begin(), table_.rows.end(),
                    [](const NcclRow& row) { return row.algbw_gbps >= 1 && row.placements[0].busbw_gbps == 0; })) {
        table_.traits["group_ranks"] = "1";
    }
}

std::string NcclLog::name_benchmark(std::uint64_t ranks) {
    if (!table_.benchmark.empty() || !context_.given_benchmark.empty()) {
        return table_.benchmark.empty() ? without_mpi(context_.given_benchmark) : table_.benchmark;
    }
    // A mention may be of an earlier command, so it only chooses among the programs that the figures allow.
    std::string mentioned = without_mpi(table_.mentioned_program);
    if (mentioned == "alltoallv_perf" || mentioned == "hypercube_perf" || mentioned == "bisection_perf") {
        return mentioned;
    }
    const std::vector<std::string> names = programs_that_fit(table_.rows, ranks);
    for (const std::string& hint : {mentioned, std::filesystem::path(context_.input.name).filename().string()}) {
        for (const std::string& name : names) {
            if (contains(letters_of(hint), letters_of(name))) {
                return name + "_perf";
            }
        }
    }
    if (names.size() != 1) {
        run().notes.emplace_back("The log does not show which program printed it; say so with --benchmark NAME.");
    }
    return (names.empty() ? "unnamed" : join(names, "_or_")) + "_perf";
}

void NcclLog::finish() {
    drop_fragment();
    if (table_.run) {
        describe_devices();
        Series series{"", table_.traits, false, true};
        series.benchmark = name_benchmark(series.count("group_ranks"));
        series.traits["buffers"] = "device,device";
        Results& results = context_.input.results;
        std::array<std::size_t, 2> indices{};
        const NcclRow* previous = nullptr;
        for (NcclRow& row : table_.rows) {
            if (previous == nullptr ||
                std::tie(row.type, row.op, row.root) != std::tie(previous->type, previous->op, previous->root)) {
                series.traits["type"] = row.type;
                series.traits["op"] = row.op;
                series.traits["root"] = row.root;
                for (const std::size_t in_place : {0U, 1U}) {
                    series.traits["in_place"] = in_place == 1 ? "true" : "false";
                    indices.at(in_place) = results.find_or_add(series);
                }
            }
            previous = &row;
            for (const std::size_t in_place : {0U, 1U}) {
                row.placements.at(in_place).run = *table_.run;
                results.add_reading(indices.at(in_place), row.placements.at(in_place));
            }
        }
    }
    table_ = {};
    transports_.clear();
    nics_.clear();
}

}  // namespace fabmark
