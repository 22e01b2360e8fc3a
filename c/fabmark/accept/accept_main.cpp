#include <sched.h>

#include <algorithm>
#include <set>

#include "c/fabmark/accept/request.hpp"
#include "c/fabmark/accept/topic.hpp"
#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/job/job.hpp"
#include "util/measure/activity.hpp"
#include "util/output.hpp"
#include "util/topology/launcher.hpp"

namespace fabmark::command {
namespace accept {
namespace {

constexpr std::string_view closing_mark = "# Done: ";

// A launcher may bind a node's one rank to one core, which NCCL's threads for all GPUs would have to share.
void use_all_cores() {
    cpu_set_t all;
    std::fill_n(reinterpret_cast<unsigned char*>(&all), sizeof all, 0xff);
    sched_setaffinity(0, sizeof all, &all);
}

// Where a job has RDMA, its other links only serve to manage it.
std::vector<NodeState> states_of(const std::vector<Node>& nodes) {
    std::pair<bool, double> best{false, 0};
    for (const Node& node : nodes) {
        for (const Nic& nic : node.nics) {
            best = std::max(best, {nic.is_up && nic.has_rdma(), nic.is_up ? nic.gbps : 0});
        }
    }
    std::vector<NodeState> states;
    for (const Node& node : nodes) {
        std::set<std::string> cables;
        Words down;
        for (const Nic& nic : node.nics) {
            if (nic.is_up && std::pair(nic.has_rdma(), nic.gbps) == best) {
                cables.insert(nic.cable.empty() ? nic.name : nic.cable);
            } else if (!nic.is_up && nic.has_rdma()) {
                down.push_back(nic.name);
            }
        }
        states.push_back({node.host, "", cables.size(), join(down, ", ")});
    }
    return states;
}

// How the ranks are bound is the launch's doing, and no fault of the cluster.
Words remarks_on_devices(const Hardware& hardware, const std::vector<Seat>& seats) {
    Words remarks = remarks_on_hardware({hardware.nodes, {}});
    for (std::size_t i = 0; i < std::min(seats.size(), hardware.ranks.size()); ++i) {
        if (const PcieLink& link = hardware.ranks[i].gpu_pcie; hardware.ranks[i].gpu_has_lost_lanes()) {
            remarks.push_back(concat("The PCIe link of ", seats[i].gpu.title(), " has ", link.lanes, " of its ",
                                     link.most_lanes, " lanes."));
        }
    }
    return remarks;
}

class Run {
  public:
    Run(Request& request, const Toolbox& toolbox, mpi::World& world, const mpi::Library& library)
        : request_(request), toolbox_(toolbox), world_(world), stage_{world, library} {
        // Launchers do not give every node the same environment.
        burn::Settings& settings = request.burn.settings;
        settings = burn::from_line<burn::Settings>(world.broadcast(burn::line_of(settings), 0));
        evidence_.is_burn_only = request.subcommand == "burn";
    }

    int run() {
        const RunInfo run = take_inventory();
        if (!evidence_.is_burn_only) {
            rounds_ = plan_all_reduces(stage_.seats, evidence_.expected_nics(request_.hints));
        }
        skip_tests([&](const Test&) { return toolbox_.nccl == nullptr; }, no_nccl);
        stage_.world.on_rank_0([&] { begin(run); });
        const BurnEnd burn = run_burn(stage_, request_.burn);
        skip_tests(
            [&](const Test& test) {
                return std::any_of(test.seats.begin(), test.seats.end(),
                                   [&](std::size_t seat) { return burn.events[seat].state == burn::Event::fault; });
            },
            "one of its GPUs stopped during the burn");
        if (!burn.is_interrupted) {
            test_the_links();
        }
        return finish(burn);
    }

  private:
    RunInfo take_inventory() {
        activity().set_phase("looking for GPUs");
        std::string own;
        world_.agree([&] {
            std::string obstacle;
            for (const burn::Gpu& gpu : visible_gpus(obstacle)) {
                own += '\n' + burn::line_of(gpu);
            }
            own.insert(0, obstacle);
        });
        std::vector<std::vector<burn::Gpu>> visible;
        std::map<std::string, std::string> obstacles;
        for (const std::string& text : world_.gather(own)) {
            const Words lines = split(text, '\n');
            obstacles.emplace(world_.hosts()[visible.size()], lines[0]);
            std::transform(lines.begin() + 1, lines.end(), std::back_inserter(visible.emplace_back()),
                           burn::from_line<burn::Gpu>);
        }
        stage_.seats = assign_gpus(world_.hosts(), visible);
        if (stage_.seats.empty() && evidence_.is_burn_only) {
            throw Error::on_all_ranks(obstacles.at(world_.hosts()[0]));
        }
        RunInfo run = describe_ranks(world_, placements(), toolbox_, request_.common.label);
        evidence_.nodes = states_of(run.hardware.nodes);
        for (NodeState& node : evidence_.nodes) {
            node.obstacle = obstacles[node.host];
        }
        for (const Seat& seat : stage_.seats) {
            evidence_.gpus.push_back({seat.gpu});
        }
        return run;
    }

    // One for each GPU, as NCCL counts ranks, and one for a node that has none.
    std::vector<Placement> placements() {
        const auto& seats = stage_.seats;
        if (std::count_if(seats.begin(), seats.end(), [&](const Seat& s) { return s.rank == world_.rank(); }) > 1) {
            use_all_cores();
        }
        const std::vector<Placement> ranks = gather_placements(world_, nullptr);
        std::vector<Placement> all;
        std::set<std::string> hosts;
        for (const auto& [gpu, rank, device] : seats) {
            all.push_back({gpu.host, ranks[static_cast<std::size_t>(rank)].cores, gpu.uuid, gpu.name, gpu.pci_address});
            hosts.insert(gpu.host);
        }
        std::copy_if(ranks.begin(), ranks.end(), std::back_inserter(all),
                     [&](const Placement& rank) { return hosts.insert(rank.host).second; });
        return all;
    }

    void begin(const RunInfo& run) {
        const Hints& hints = request_.hints;
        const burn::Settings& settings = request_.burn.settings;
        stage_.folder = std::make_unique<Folder>(request_.subcommand, request_.output, run);
        Folder& folder = *stage_.folder;
        folder.add("", fields_of(settings, {{"link_Gbps", hints.link_gbps},
                                            {"nics", hints.nics},
                                            {"reference_names", hints.references.added_names},
                                            {"references", hints.references.added_texts},
                                            {"hardware_remarks", remarks_on_devices(run.hardware, stage_.seats)}}));
        for (const NodeState& node : evidence_.nodes) {
            folder.add("_node", fields_of(node));
        }
        for (const Seat& seat : stage_.seats) {
            folder.add_gpu(seat.gpu);
        }
        record_plan();
        print(concat("# ", PACKAGE_STRING, ": ", counted(stage_.seats.size(), "GPU"), " on ",
                     counted(evidence_.nodes.size(), "node"), ", results in ", printable(folder.path()), '\n',
                     stage_.seats.empty() ? ""
                                          : concat("# Burning for ", settings.duration_s, " s: ", upper(settings.type),
                                                   " products of size ", settings.size, '\n')));
    }

    void record_plan() {
        for (const Round& round : rounds_) {
            for (const Test& test : round) {
                stage_.folder->add("_all_reduce", fields_of(test.record));
            }
        }
    }

    void skip_tests(const std::function<bool(const Test&)>& is_skipped, const char* reason) {
        bool has_changed = false;
        for (Round& round : rounds_) {
            for (Test& test : round) {
                if (test.record.state == AllReduce::planned && is_skipped(test)) {
                    test.record.state = AllReduce::skipped;
                    test.record.message = reason;
                    has_changed = true;
                }
            }
        }
        stage_.world.on_rank_0([&] { has_changed&& stage_.folder ? record_plan() : void(); });
    }

    void test_the_links() {
        for (Round& round : rounds_) {
            Words names;
            for (const Test& test : round) {
                test.record.state == AllReduce::planned ? names.push_back(test.record.name) : void();
            }
            if (names.empty()) {
                continue;
            }
            stage_.world.on_rank_0([&] {
                print(concat("# All-reduce ", round[0].record.stage == AllReduce::inside_node ? "inside " : "on ",
                             shortened(join(names, ", ")), '\n'));
            });
            run_all_reduces(stage_, round, *toolbox_.nccl, request_.is_quick);
        }
    }

    void end_results(const BurnEnd& burn) {
        bool has_wrong_data = burn.has_wrong_product;
        for (const Round& round : rounds_) {
            for (const Test& test : round) {
                has_wrong_data = has_wrong_data || test.record.state == AllReduce::wrong;
            }
        }
        if (has_wrong_data) {
            stage_.folder->end("fail", "it found wrong data");
        } else {
            stage_.folder->end(burn.is_interrupted ? "error" : "ok", burn.is_interrupted ? "it was interrupted" : "");
        }
    }

    int finish(const BurnEnd& burn) {
        activity().set_phase("writing the report");
        int status = status::pass;
        stage_.world.on_rank_0([&] {
            end_results(burn);
            const Account account = stage_.folder->report();
            status = status_of(account.explanation.verdict);
            print(concat('\n', text_of(account), closing_mark, account.explanation.word, "; see ",
                         printable(stage_.folder->path()), "/report.html\n"));
        });
        status = static_cast<int>(world_.max(status));
        // Hydra may return 0 for a job that it has passed a signal on to, unless a rank aborts.
        if (burn.is_interrupted && environment("MPI_LOCALRANKID")) {
            mpi::abort_job("", status);
        }
        return status;
    }

    Request& request_;
    const Toolbox& toolbox_;
    mpi::World& world_;
    Stage stage_;
    Evidence evidence_;
    std::vector<Round> rounds_;
};

// A launcher may not pass on the environment, and hides the terminal. It may also kill rank 0 as soon as another rank
// ends with an error, so the ranks end with 0 and the verdict is read from their last line.
int drive(const Request& request, Words words) {
    const burn::Settings& settings = request.burn.settings;
    words.insert(words.begin(), {concat("--duration=", settings.duration_s), concat("--size=", settings.size),
                                 "--type=" + settings.type});
    if (request.burn.is_live) {
        words.insert(words.begin(), "--live");
    }
    std::string verdict;
    const auto on_line = [&](std::string_view line) {
        print(line);
        if (const std::size_t at = line.find(closing_mark); at != std::string_view::npos) {
            verdict = split(line.substr(at + closing_mark.size()), ';')[0];
        }
        return !verdict.empty();
    };
    const int status = request.launching.follow({request.subcommand, words, on_line});
    if (verdict == verdict_words.back()) {
        return status::fail;
    }
    return verdict == verdict_words.front() && status == 0 ? status::pass : status::unable;
}

int main_of(const char* subcommand, const Words& words, const Toolbox& toolbox) {
    Request request{subcommand};
    mpi::Startup startup{"fabmark " + request.subcommand, request.common.watchdog_s};
    const auto read = [&]() -> std::optional<int> {
        if (!read_request(words, request)) {
            return status::pass;
        }
        if (request.launching.is_driver() && request.launching.ranks > 0) {
            return drive(request, words);
        }
        if (request.subcommand == "accept") {
            hand_over_to_nccl(toolbox, subcommand, words);
        }
        if (toolbox.nccl != nullptr) {
            toolbox.nccl->prepare_process();
        }
        startup.watchdog_s = request.common.watchdog_s;
        return std::nullopt;
    };
    return read_then_run(startup, read, [&](mpi::World& world, const mpi::Library& library) {
        const int status = Run(request, toolbox, world, library).run();
        return request.launching.part ? status::pass : status;
    });
}

}  // namespace
}  // namespace accept

int burn_main(const Words& words, const Toolbox& toolbox) { return accept::main_of("burn", words, toolbox); }
int accept_main(const Words& words, const Toolbox& toolbox) { return accept::main_of("accept", words, toolbox); }

}  // namespace fabmark::command
