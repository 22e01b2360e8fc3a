#include <algorithm>
#include <cstring>
#include <set>

#include "c/fabmark/accept/evidence.hpp"
#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/explain/verdict.hpp"
#include "util/topology/hardware.hpp"
#include "util/topology/nccl_path.hpp"

namespace fabmark::command::accept {
namespace {

using GpusByHost = std::map<std::string, std::vector<const burn::Gpu*>>;

GpusByHost gpus_by_host(const Evidence& evidence) {
    GpusByHost all;
    for (const NodeState& node : evidence.nodes) {
        all[node.host];
    }
    for (const burn::Burned& burned : evidence.gpus) {
        all[burned.gpu.host].push_back(&burned.gpu);
    }
    return all;
}

std::string models_text(const std::vector<const burn::Gpu*>& gpus) {
    std::map<std::string, std::size_t> counts;
    for (const burn::Gpu* gpu : gpus) {
        ++counts[shortened(gpu->name)];
    }
    Words parts;
    for (const auto& [name, count] : counts) {
        parts.push_back(concat(count, " x ", name));
    }
    return join(parts, " and ");
}

// The fullest node shows what all should have. A burn alone asks only that each node has something to burn.
void judge_gpus(const Evidence& evidence, std::vector<Check>& checks) {
    const GpusByHost hosts = gpus_by_host(evidence);
    std::map<std::pair<std::size_t, std::string>, std::size_t> kinds;
    for (const auto& [host, gpus] : hosts) {
        ++kinds[{gpus.size(), models_text(gpus)}];
    }
    const auto usual = std::max_element(kinds.begin(), kinds.end(), [](const auto& a, const auto& b) {
        return std::pair(a.first.first, a.second) < std::pair(b.first.first, b.second);
    });
    std::vector<Finding> findings;
    for (const NodeState& node : evidence.nodes) {
        const auto& gpus = hosts.at(node.host);
        const auto& [most, models] = usual->first;
        Finding finding{Grade::pass, gpus.empty() ? shortened(node.obstacle, 300) : models_text(gpus), models,
                        most > 0 ? "the job's fullest node" : ""};
        finding.who = printable(node.host);
        if (most == 0 || (evidence.is_burn_only && gpus.empty())) {
            finding.grade = Grade::untested;
        } else if (evidence.is_burn_only) {
            continue;
        } else if (gpus.size() < most) {
            finding.grade = Grade::fail;
            finding.cause = "A GPU has fallen off the bus, its driver is not loaded, or the job was given fewer.";
        } else if (!gpus.empty() && gpus[0]->gpus_in_node > static_cast<double>(gpus.size())) {
            finding = {Grade::untested,
                       concat("the job sees ", gpus.size(), " of ", gpus[0]->gpus_in_node, " GPUs"),
                       "all of them",
                       "NVML's count",
                       "CUDA_VISIBLE_DEVICES hides GPUs, or the job has not asked the scheduler for all.",
                       0,
                       finding.who};
        } else if (finding.measured != models) {
            finding.grade = Grade::review;
            finding.cause = "The nodes have unlike GPUs.";
        }
        findings.push_back(finding);
    }
    burn::add_checks(checks, "GPUs", "node", std::move(findings));
}

class NetworkJudge {
  public:
    NetworkJudge(const Evidence& evidence, const StoredRun& run, const Hints& hints, std::vector<Check>& checks)
        : evidence_(evidence), run_(run), hints_(hints), checks_(checks), nics_(evidence.expected_nics(hints)) {
        // These concern the whole job, and have lines of their own.
        run_.warnings.clear();
        std::erase_if(run_.notes, [](const std::string& note) { return !contains(note, "that sharing"); });
    }

    void judge_links() {
        std::uint64_t most = 0;
        for (const NodeState& node : evidence_.nodes) {
            most = std::max(most, node.links);
        }
        std::vector<Finding> findings;
        for (const NodeState& node : evidence_.nodes.size() > 1 ? evidence_.nodes : std::vector<NodeState>{}) {
            findings.emplace_back(links_of(node, most)).who = printable(node.host);
        }
        burn::add_checks(checks_, "Links", "node", std::move(findings));
    }

    void judge_stage(const char* stage, const std::string& title, const char* noun) {
        std::vector<Finding> rates;
        std::vector<Finding> paths;
        std::map<std::pair<std::string, std::uint64_t>, std::vector<std::size_t>> alike;
        for (const AllReduce& test : evidence_.all_reduces) {
            if (test.stage != stage) {
                continue;
            }
            const bool has_rates = test.state == AllReduce::finished && !test.rates().empty();
            rates.emplace_back(has_rates ? rate_of(test) : without_rates(test)).who = printable(test.name);
            if (has_rates) {
                paths.emplace_back(path_of(test)).who = printable(test.name);
                alike[{test.gpu_name, test.ranks}].push_back(rates.size() - 1);
            }
        }
        for (const auto& group : alike) {
            compare_alike(rates, group.second);
        }
        burn::add_checks(checks_, title, noun, std::move(rates));
        burn::add_checks(checks_, title + ", path", noun, std::move(paths));
    }

  private:
    [[nodiscard]] double link_gbps() const { return hints_.link_gbps > 0 ? hints_.link_gbps : run_.link_gbps; }

    [[nodiscard]] Finding links_of(const NodeState& node, std::uint64_t most) const {
        if (run_.link_gbps == 0 && node.down.empty()) {
            return {Grade::untested, "the system does not tell their rate"};
        }
        const bool is_stated = hints_.nics > 0 || hints_.link_gbps > 0;
        const std::uint64_t wanted = hints_.nics > 0 ? hints_.nics : std::max(most, nics_);
        Finding finding{Grade::fail,
                        concat(node.links, " x ", run_.link_gbps, " Gb/s"),
                        concat(wanted, " x ", link_gbps(), " Gb/s"),
                        is_stated ? "--nics and --link" : "the job's best node, and GPUs that share them evenly",
                        "A NIC, a cable or a switch port is dead, or a link has trained at a lower rate.",
                        static_cast<double>(node.links)};
        if (static_cast<double>(node.links) * run_.link_gbps >= static_cast<double>(wanted) * link_gbps()) {
            finding.grade = Grade::pass;
        } else {
            finding.measured += node.down.empty() ? "" : "; down: " + shortened(node.down);
            // Nothing but an uneven count speaks against nodes that are all alike.
            finding.grade = is_stated || node.links < most ? Grade::fail : Grade::review;
        }
        return finding;
    }

    static Finding without_rates(const AllReduce& test) {
        if (test.state == AllReduce::wrong) {
            return {Grade::fail, shortened(test.message, 300), "exact sums", "the check of every size",
                    "A fault in NCCL, a driver, a GPU or a NIC."};
        }
        if (test.state == AllReduce::started) {
            return {.grade = Grade::review,
                    .measured = "the job ended during this test",
                    .cause = "Unless it was stopped on purpose, NCCL failed or hung here. The job's output says how."};
        }
        return {Grade::untested,
                test.message.empty() ? "the job ended before this test" : shortened(test.message, 300)};
    }

    // The path of all GPUs together cannot tell NVLink inside a node from NVLink between some of the nodes.
    [[nodiscard]] bool rails_show_nvlink() const {
        return std::ranges::any_of(evidence_.all_reduces, [](const AllReduce& test) {
            return test.stage == AllReduce::one_rail && nvlink_joins_nodes(test.path, test.ranks, test.nodes);
        });
    }

    // Before 2.27, NCCL leaves GPUDirect off where the NIC hangs on a Grace CPU.
    [[nodiscard]] bool lacks_gpudirect_by_default(const AllReduce& test) const {
        const std::string version = run_.setup_value(setup_names::nccl);
        return is_on_grace(test.gpu_name) && !version.empty() && strverscmp(version.c_str(), "2.27") < 0;
    }

    // As `explain` would judge the same curve.
    Finding rate_of(const AllReduce& test) {
        const Series series{"all_reduce_perf", {{"ranks", concat(test.ranks)}, {"nodes", concat(test.nodes)}}, false};
        run_.setup[setup_names::path] = test.path == "unknown" ? "" : test.path;
        run_.setup[setup_names::gpu] = test.gpu_name;
        Hints hints = hints_;
        // A GPU with several ports must fill them all.
        if (hints.nics == 0 && hints.link_gbps == 0 && rails_ > 0 && nics_ >= 2 * rails_) {
            hints.nics = nics_ / rails_ * rails_;
        }
        hints.nics = test.stage == AllReduce::one_rail ? hints.nics / std::max<std::uint64_t>(rails_, 1) : hints.nics;
        run_.links = std::max(run_.links, nics_);
        const auto rates = test.rates();
        const Reached reached = reached_in(rates, plateau_of(rates));
        Explanation explanation;
        command::judge(series, run_, reached, hints, explanation);
        Finding finding{Grade::untested, rate_text(reached.gb_per_s)};
        finding.order = reached.gb_per_s;
        const auto expected = expect(series, run_, hints, finding.cause);
        if (test.stage == AllReduce::inside_node) {
            slowest_inside_ = std::fmin(slowest_inside_, reached.gb_per_s);
        }
        if (test.stage == AllReduce::all_gpus && rails_show_nvlink() && (!expected || expected->reference == nullptr)) {
            finding.cause = nvlink_cause;
        } else if (expected) {
            grade(finding, test, *expected, explanation);
        }
        return finding;
    }

    void grade(Finding& finding, const AllReduce& test, const Expectation& expected, Explanation& explanation) const {
        finding.expected = concat(rate_text(expected.healthy_share * expected.rate), " or more, which is ",
                                  percent_text(expected.healthy_share), " of ", rate_text(expected.rate));
        finding.source = expected.reference != nullptr
                             ? expected.reference->source
                             : concat("the line rate of ", counted(expected.nics, "NIC"), " at ", link_gbps(), " Gb/s");
        Words& causes = explanation.causes;
        causes.resize(std::min<std::size_t>(causes.size(), 2));
        if (test.stage == AllReduce::one_rail && !causes.empty() && contains(test.path, "with GPUDirect")) {
            causes = {
                "On some node this rail's NIC, cable or switch port is slow, or it is dead and two rails share "
                "one NIC. fabmark pairs finds the node."};
        }
        finding.cause = causes.empty() ? explanation.reason : join(causes, " ");
        if (explanation.verdict == Verdict::healthy) {
            finding.grade = Grade::pass;
        } else if (test.stage == AllReduce::all_gpus && slowest_inside_ < expected.rate &&
                   finding.order >= expected.healthy_share * slowest_inside_ && finding.order < expected.rate) {
            finding.cause = concat("The links inside a node carry only ", rate_text(slowest_inside_),
                                   ", which hides what the network could do.");
        } else if (explanation.verdict == Verdict::inconclusive) {
            finding.cause = "The rate was still rising at the largest size.";
        } else {
            finding.grade = explanation.verdict == Verdict::fail ? Grade::fail : Grade::review;
        }
    }

    // This needs no reference, and finds a weak link among several of a GPU.
    void compare_alike(std::vector<Finding>& findings, const std::vector<std::size_t>& indices) const {
        std::vector<double> rates;
        for (const std::size_t index : indices) {
            rates.push_back(findings[index].order);
        }
        const double usual = burn::upper_median(rates);
        const Limit& lag = hints_.references.limit("accept.review_lag");
        for (const std::size_t index : indices) {
            if (Finding& one = findings[index]; one.grade < Grade::review && one.order < (1 - lag.number) * usual) {
                one.grade = Grade::review;
                one.expected = concat(percent_text(1 - lag.number), " of the median, ", rate_text(usual));
                one.source = lag.source;
                one.cause = "One of its links is down or slow.";
            }
        }
    }

    [[nodiscard]] Finding path_of(const AllReduce& test) const {
        const bool is_inside = test.stage == AllReduce::inside_node;
        const Limit& wanted =
            hints_.references.limit(is_inside ? "accept.path_inside_node" : "accept.path_between_nodes");
        // A GB10 shares its memory with the host, and has no use for GPUDirect.
        const bool needs_direct = wanted.word == "gpudirect" && !contains(test.gpu_name, "GB10");
        const char* expected = is_inside ? peer_to_peer : (needs_direct ? "RDMA with GPUDirect" : "RDMA");
        const auto with = [&](Grade grade, const char* cause) {
            return Finding{grade, shortened(test.path), wanted.word == "any" ? "any" : expected, wanted.source, cause};
        };
        if (wanted.word == "any") {
            return with(Grade::pass, "");
        }
        if (test.path.empty() || test.path == "unknown") {
            return with(Grade::untested, "NCCL's log shows no connection. NCCL_DEBUG_SUBSYS must include INIT.");
        }
        if (is_inside) {
            const bool has_nvlink = hints_.references.find_all_reduce(test.gpu_name, test.ranks, 1) != nullptr;
            return with(test.path == expected ? Grade::pass : (has_nvlink ? Grade::fail : Grade::review), p2p_cause);
        }
        if (contains(test.path, "sockets")) {
            return with(Grade::fail, sockets_cause);
        }
        if (needs_direct && contains(test.path, "without GPUDirect")) {
            return lacks_gpudirect_by_default(test)
                       ? with(Grade::review,
                              "On these GPUs, NCCL uses GPUDirect from 2.27 on, and in 2.26 with NCCL_NET_GDR_C2C=1.")
                       : with(Grade::fail, gpudirect_cause);
        }
        return with(contains(test.path, "plugin without") ? Grade::review : Grade::pass,
                    "The log does not show whether this plugin uses RDMA or TCP.");
    }

    const Evidence& evidence_;
    StoredRun run_;
    const Hints& hints_;
    std::vector<Check>& checks_;
    std::uint64_t nics_;
    std::uint64_t rails_ = evidence_.most_gpus();
    double slowest_inside_ = burn::unknown;
};

}  // namespace

std::uint64_t Evidence::most_gpus() const {
    std::uint64_t most = 0;
    for (const burn::Burned& burned : gpus) {
        most = std::max(most, burned.gpu.index + 1);
    }
    return most;
}

std::uint64_t Evidence::expected_nics(const Hints& hints) const {
    std::uint64_t nics = 1;
    for (const NodeState& node : nodes) {
        nics = std::max(nics, node.links);
    }
    const std::uint64_t count = most_gpus();
    while (nics < count && count % nics != 0) {
        ++nics;
    }
    return hints.nics > 0 ? hints.nics : nics;
}

std::vector<Check> judge(const Evidence& evidence, const StoredRun& run, const Hints& hints) {
    std::vector<Check> checks;
    NetworkJudge network(evidence, run, hints, checks);
    judge_gpus(evidence, checks);
    if (!evidence.is_burn_only) {
        network.judge_links();
        const char* expected = "whole PCIe links, and nodes that are alike";
        for (const std::string& remark : evidence.hardware_remarks) {
            checks.push_back({"Hardware",
                              {Grade::review, shortened(remark, 400), expected, "the devices' own maxima",
                               "A badly seated card, or a node that was set up differently."}});
        }
        if (evidence.hardware_remarks.empty() && !evidence.gpus.empty()) {
            const Words lanes = split(run.setup_value("GPU PCIe lanes"), ',');
            const bool is_told = !lanes[0].empty() && lanes[0] != "0";
            checks.push_back({"Hardware",
                              {is_told ? Grade::pass : Grade::untested,
                               is_told ? "nothing amiss" : "the system does not tell the GPUs' PCIe links", expected,
                               "the devices' own maxima"}});
        }
    }
    for (Check& check : burn::judge_burn(evidence.settings, evidence.gpus, hints.references)) {
        checks.push_back(std::move(check));
    }
    if (evidence.gpus.empty()) {
        checks.push_back({"Burn", {Grade::untested, "there is no GPU to burn"}});
    }
    network.judge_stage(AllReduce::inside_node, "Inside a node", "node");
    network.judge_stage(AllReduce::one_rail, "Each rail", "rail");
    network.judge_stage(AllReduce::all_gpus, "All together", "test");
    // Without its end, a file may also have lost any line before.
    const auto passes = [](const Check& check) { return check.finding.grade == Grade::pass; };
    if (run.ending != Ending::ok && std::all_of(checks.begin(), checks.end(), passes)) {
        checks.push_back({"Job", {Grade::untested, "it did not end in good order"}});
    }
    return checks;
}

}  // namespace fabmark::command::accept
