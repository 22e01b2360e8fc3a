#include <algorithm>

#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/job/job.hpp"
#include "c/fabmark/job/launching.hpp"
#include "util/error.hpp"
#include "util/output.hpp"
#include "util/process.hpp"
#include "util/result/results_file.hpp"
#include "util/result/settings.hpp"

namespace fabmark::command {
namespace {

// Leaves out the columns that say nothing, and the table if it has no row.
std::string section(const char* heading, Table rows) {
    for (std::size_t column = rows[0].size(); column-- > 0;) {
        const bool is_empty =
            std::all_of(rows.begin() + 1, rows.end(), [&](const Words& row) { return row[column].empty(); });
        for (Words& row : rows) {
            row[column] = row[column].empty() ? "-" : printable(row[column]);
            if (is_empty) {
                row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
            }
        }
    }
    return rows.size() == 1 ? "" : concat(heading, '\n', table_text(rows, std::string(rows[0].size(), 'l')), '\n');
}

std::string pcie_text(const PcieLink& link) {
    const PcieLink most{link.most_gt_per_s, link.most_lanes};
    return link.text() + (most.lanes > 0 && most.text() != link.text() ? " (of " + most.text() + ')' : "");
}

std::string ranks_section(const RunInfo& run) {
    Table rows{{"Rank", "Host", "Cores", "NUMA", "GPU", "GPU address", "GPU NUMA", "GPU PCIe", "Nearest NIC",
                "Shared with it"}};
    for (std::size_t rank = 0; rank < run.placements.size(); ++rank) {
        const Placement& placement = run.placements[rank];
        const Surroundings& near = run.hardware.ranks[rank];
        rows.push_back({concat(rank), placement.host, placement.cores, near.numa, placement.gpu_name,
                        placement.gpu_pci_address, near.gpu_numa, pcie_text(near.gpu_pcie), near.nics,
                        near.nic_path == "far" ? "nothing" : near.nic_path});
    }
    return section("Ranks", rows);
}

std::string nodes_sections(const Hardware& hardware) {
    Table nodes{{"Host", "CPU", "Kernel", "GPU driver"}};
    Table nics{{"Host", "NIC", "Kind", "Link", "PCIe", "Address", "NUMA", "Driver", "Firmware"}};
    for (const Node& node : hardware.nodes) {
        nodes.push_back({node.host, node.cpu, node.kernel, node.gpu_driver});
        for (const Nic& nic : node.nics) {
            const std::string rate = nic.gbps > 0 ? concat(nic.gbps, " Gb/s") : "up";
            nics.push_back({node.host, nic.name, nic.kind, nic.is_up ? rate : "down", pcie_text(nic.pcie),
                            nic.pci_address, nic.numa, nic.driver, nic.firmware});
        }
    }
    return section("Nodes", nodes) + section("NICs", nics);
}

std::string pairs_section(const char* heading, const std::map<std::string, std::string>& values) {
    Table rows;
    for (const auto& [name, value] : values) {
        rows.push_back({printable(name), printable(value)});
    }
    return rows.empty() ? "" : concat(heading, '\n', table_text(rows, "ll"), '\n');
}

std::string info_text(const RunInfo& run, const std::string& gpu_failure) {
    auto versions = run.versions;
    versions["fabmark"] = PACKAGE_VERSION;
    Words problems = remarks_on_hardware(run.hardware);
    problems.insert(problems.begin(), run.notes.begin(), run.notes.end());
    std::string text = concat(ranks_section(run), nodes_sections(run.hardware), pairs_section("Versions", versions),
                              pairs_section("Settings of rank 0", recorded_settings()),
                              gpu_failure.empty() ? "" : hanging("", "Rank 0 has no GPU: " + gpu_failure, 0) + '\n',
                              problems.empty() ? "Nothing in the placement looks wrong.\n" : "Take care\n");
    for (const std::string& problem : problems) {
        text += hanging("  - ", problem, 4);
    }
    return text;
}

}  // namespace

int info_main(const Words& words, const Toolbox& toolbox) {
    hand_over_to_nccl(toolbox, "info", words);
    Launching launching;
    CommonOptions common;
    RankGpu gpu;
    mpi::Startup startup{"fabmark info", common.watchdog_s};
    const auto read = [&]() -> std::optional<int> {
        std::vector<Option> table = launching.options();
        for (const Option& option : common_option_table(common)) {
            if (option.name != "no-check") {
                table.push_back(option);
            }
        }
        const auto others = parse_or_help(words, table,
                                          "info [options]\n\nWhere each rank sits, and what is badly placed. Start it "
                                          "as you would start a benchmark.");
        if (!others) {
            return status::pass;
        }
        if (!others->empty()) {
            throw Error("unexpected word ", quote(others->front()));
        }
        if (launching.is_driver() && launching.ranks > 0) {
            return run_and_follow(launching.command("info", words, 0), print) == 0 ? status::pass : status::unable;
        }
        startup.watchdog_s = common.watchdog_s;
        startup.before_start = [&] { gpu.open(); };
        return std::nullopt;
    };
    return read_then_run(startup, read, [&](mpi::World& world, const mpi::Library&) {
        const RunInfo run = describe_launch(world, gpu, toolbox, common.label);
        world.on_rank_0([&] {
            if (!common.results_path.empty()) {
                ResultsFile(common.results_path, run).end("ok");
            }
            print(info_text(run, accelerator_name().empty() || gpu.opened() != nullptr ? "" : gpu.failure()));
        });
        return status::pass;
    });
}

}  // namespace fabmark::command
