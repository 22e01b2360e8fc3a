#include "c/fabmark/explain/expectation.hpp"

#include <algorithm>
#include <set>

#include "c/fabmark/common/layout.hpp"
#include "util/options/text_file.hpp"
#include "util/options/values.hpp"
#include "util/pattern/pairing.hpp"
#include "util/topology/nccl_path.hpp"

namespace fabmark::command {
namespace {

// Of one communicator. 0 is unknown.
struct Group {
    std::uint64_t ranks;
    std::uint64_t nodes;

    [[nodiscard]] std::uint64_t per_node() const { return nodes == 0 ? 0 : (ranks + nodes - 1) / nodes; }
};

Group group_of(const Series& series, const StoredRun& run) {
    const Group job{series.count("ranks"), series.count("nodes")};
    const std::uint64_t ranks = series.count("group_ranks");
    if (ranks == 0 || ranks >= job.ranks || job.nodes == 0) {
        return job;
    }
    if (run.group_nodes > 0) {
        return {ranks, run.group_nodes};
    }
    // A mask or a remainder takes ranks from every node, and the other splits take neighbors.
    const bool spreads = series.trait("split").find_first_of("&%") != std::string::npos;
    return {ranks, spreads ? std::min(ranks, job.nodes) : (ranks + job.per_node() - 1) / job.per_node()};
}

bool is_among(const std::string& name, const std::set<std::string>& names) { return names.contains(name); }

// Of osu_mbw_mr. 0 unless whole nodes send to other whole nodes.
std::uint64_t sending_nodes(const Series& series, const StoredRun& run, const Group& group) {
    const auto has_remark = [](const Words& lines) {
        return std::any_of(lines.begin(), lines.end(), [](Text line) { return line.starts_with(not_in_blocks); });
    };
    const std::uint64_t pairs = series.count("pairs") > 0 ? series.count("pairs") : group.ranks / 2;
    const bool is_mixed =
        group.per_node() == 0 || pairs % group.per_node() != 0 || has_remark(run.notes) || has_remark(series.remarks);
    return is_mixed ? 0 : pairs / group.per_node();
}

struct Nics {
    std::uint64_t count;
    const char* source;
};

Nics nics_of(bool uses_many, const Group& group, const StoredRun& run, const Hints& hints) {
    if (hints.nics > 0) {
        return {hints.nics, "from --nics"};
    }
    if (!uses_many || group.per_node() <= 1) {
        return {1, "assumed; --nics sets it"};
    }
    if (run.links > 0) {
        return {std::min(run.links, group.per_node()),
                run.is_from_log ? "those that NCCL's log shows; give --nics if a node has more" : "as recorded"};
    }
    return {group.per_node(), "assumed to be one for each rank; --nics sets it"};
}

std::optional<Expectation> expect_of_network(const Series& series, const StoredRun& run, const Group& group,
                                             const Hints& hints) {
    const std::string operation = operation_of(series.benchmark);
    const bool is_one_way = is_among(operation, {"bw", "putbw", "getbw", "latency"});
    const bool is_two_way = is_among(operation, {"bibw", "putbibw"});
    const bool is_ring =
        is_among(operation, {"allreduce", "allgather", "reducescatter", "broadcast", "bcast", "reduce"});
    const bool is_of_node = is_ring || is_among(operation, {"mbwmr", "bwfanin", "bwfanout"});
    const bool is_personal = is_among(operation, {"alltoall", "gather", "scatter"});
    if (!is_one_way && !is_two_way && !is_of_node && !((is_personal || operation == "bisection") && group.nodes > 1) &&
        operation != "sendrecv") {
        return std::nullopt;
    }
    const bool uses_many =
        (is_of_node || operation == "alltoall" || operation == "bisection") && (series.is_nccl() || run.links > 0);
    const Nics nics = nics_of(uses_many, group, run, hints);
    const double gbps = hints.link_gbps > 0 ? hints.link_gbps : run.link_gbps;
    const double b = gbps / 8;
    const auto count = static_cast<double>(nics.count);
    const auto n = static_cast<double>(group.ranks);
    const auto k = static_cast<double>(group.nodes);
    const auto g = static_cast<double>(group.per_node());

    Expectation expected{.healthy_share = hints.references.healthy_share_of_link,
                         .nics = nics.count,
                         .link = hints.references.find_link(gbps),
                         .fills_link = (series.is_rate || series.is_nccl()) && operation != "latency"};
    expected.arithmetic = {
        concat("One link: ", bits_text(gbps), hints.link_gbps > 0 ? " (from --link)" : " (as recorded)",
               " / 8 = ", rate_text(b), '.'),
        concat("A node: ", counted(nics.count, "NIC"), " (", nics.source, ") x ", rate_text(b), " = ",
               rate_text(count * b), '.')};
    const auto conclude = [&](double links, const std::string& how) {
        expected.rate_per_link_rate = links;
        expected.rate = expected.upper = links * b;
        expected.arithmetic.push_back(concat(how, ": at most ", rate_text(expected.rate), '.'));
    };
    // A rank's messages to one partner take one rank's share of the NICs, and at least one.
    const double own_links = std::max(count / std::max(g, 1.0), 1.0);
    if (is_two_way) {
        conclude(2 * count, "Both directions add up");
    } else if (operation == "sendrecv") {
        conclude(own_links, "One rank of each node sends to the next node");
    } else if (operation == "bisection") {
        conclude(count / g, concat("All ", g, " ranks of a node send at once"));
    } else if (is_personal) {
        const double links = operation == "alltoall" ? count / g : own_links;
        conclude(links * (n - 1) / (n - g), concat("A rank has ", rate_text(links * b), ", and ", n - g, " of its ",
                                                   n - 1, " partners are on other nodes"));
    } else if (operation == "mbwmr" && sending_nodes(series, run, group) > 1) {
        const std::uint64_t senders = sending_nodes(series, run, group);
        conclude(count * static_cast<double>(senders), concat(senders, " nodes send at once"));
    } else {
        conclude(count,
                 is_ring ? "A ring passes the bus bandwidth through each node once" : "The traffic goes one way");
    }
    if (operation == "allreduce" && g > 1 && lower(run.setup_value("NCCL_ALGO")) != "ring") {
        expected.upper = expected.rate * (n - 1) / n * k / (k - 1);
        expected.arithmetic.push_back(concat(
            "Reducing within each node first: at most x ", n - 1, '/', n, " x ", k, '/', k - 1, " = ",
            rate_text(expected.upper), ". The algorithm is unknown, so the ring's bound is the one that counts."));
        expected.caveat =
            "An all-reduce that reduces within each node first can hide dead NICs; test each rail with "
            "NCCL_TESTS_SPLIT=\"MOD " +
            concat(g) + "\".";
    }
    if (group.nodes == 0) {
        expected.caveat =
            "The log does not say where the ranks ran, so the traffic is taken to have crossed this link.";
    }
    // Libraries may spread one rank's traffic over more NICs than were counted on.
    expected.upper *= hints.nics > 0 ? 1 : std::max(static_cast<double>(run.links) / count, 1.0);
    return expected;
}

}  // namespace

double parse_link_rate(const std::string& text) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::string unit(trim(text.substr(end)));
    const std::size_t power = unit.empty() ? std::string::npos : std::string_view("mgt").find(lower(unit)[0]);
    const std::string rest = unit.empty() ? "" : unit.substr(1);
    const bool is_bytes = rest == "B/s" || rest == "Bps";
    if (power == std::string::npos || !(is_bytes || is_among(rest, {"", "b", "b/s", "bps", "bit", "bit/s", "bE"}))) {
        throw Error("expected a rate in bits such as 200G or 400Gb/s, or in bytes such as 25GB/s");
    }
    return parse_real(text.substr(0, end), 0.001, 1e6) * std::array{1e-3, 1.0, 1e3}.at(power) * (is_bytes ? 8 : 1);
}

std::vector<Option> hint_options(Hints& hints) {
    return {{0, "link", "RATE", "The line rate of one link between nodes, as in 200G (default: as recorded)",
             [&](Text v) { hints.link_gbps = parse_link_rate(v); }},
            {0, "nics", "COUNT", "How many such links of a node the test should use",
             [&](Text v) { hints.nics = parse_number(v, 1, 1024); }},
            {0, "references", "FILE", "Further figures of healthy hardware, in TOML",
             [&](Text v) { hints.references.add(read_text_file(v), v); }}};
}

std::string operation_of(const std::string& benchmark) {
    Words parts = split(benchmark, '_');
    std::erase_if(parts, [](const std::string& part) { return is_among(part, {"osu", "xccl", "perf", "persistent"}); });
    return join(parts, "");
}

bool nvlink_joins_nodes(const std::string& path, std::uint64_t ranks, std::uint64_t nodes, bool is_whole) {
    return nodes > 1 && (ranks == nodes ? contains(path, peer_to_peer) : is_whole && path == peer_to_peer);
}

std::optional<Expectation> expect(const Series& series, const StoredRun& run, const Hints& hints,
                                  std::string& why_not) {
    const Group group = group_of(series, run);
    const std::string gpu = series.is_nccl() ? run.setup_value(setup_names::gpu) : "";
    const bool is_nccl_all_reduce = series.benchmark == "all_reduce_perf" || series.benchmark == "osu_xccl_allreduce";
    const AllReduceReference* reference =
        is_nccl_all_reduce ? hints.references.find_all_reduce(gpu, group.ranks, group.nodes) : nullptr;
    // People trim a log when they post it.
    const bool skips_nics =
        nvlink_joins_nodes(run.setup_value(setup_names::path), group.ranks, group.nodes, !run.is_from_log);
    if (reference != nullptr && (group.nodes == 1 || hints.link_gbps == 0 || skips_nics)) {
        const bool lacks_nvls = reference->without_nvls_gb_per_s > 0 && (run.setup_value("NCCL_NVLS_ENABLE") == "0" ||
                                                                         lower(run.setup_value("NCCL_ALGO")) == "ring");
        const double rate = lacks_nvls ? reference->without_nvls_gb_per_s : reference->busbw_gb_per_s;
        return Expectation{.rate = rate,
                           .upper = 2 * reference->busbw_gb_per_s,
                           .healthy_share = hints.references.healthy_share_of_reference,
                           .arithmetic = {concat(group.ranks, " x ", printable(gpu), " in good health",
                                                 lacks_nvls ? ", without NVLS" : "", ": ", rate_text(rate), " from ",
                                                 size_text(reference->bytes), " up (", reference->source, ").")},
                           .reference = reference};
    }
    if (group.nodes == 1) {
        why_not = gpu.empty() ? "All ranks are on one node, so there is no link to judge by. Run it across two nodes, "
                                "or set it against an earlier run with fabmark compare."
                              : concat("There is no figure for this test on ", group.ranks, " x ", printable(gpu),
                                       " in one node; --references adds one.");
        return std::nullopt;
    }
    if (skips_nics) {
        why_not = nvlink_cause;
        return std::nullopt;
    }
    if (hints.link_gbps == 0 && run.link_gbps == 0) {
        why_not = "The rate of the link is not recorded; give it as in --link 200G --nics 1.";
        return std::nullopt;
    }
    if (series.benchmark == "osu_mbw_mr" && group.nodes > 0 && sending_nodes(series, run, group) == 0) {
        why_not = "Senders and receivers share a node, so not all traffic crossed the network.";
        return std::nullopt;
    }
    why_not = "No ceiling is known for this test; osu_bw and all_reduce_perf have one.";
    return expect_of_network(series, run, group, hints);
}

}  // namespace fabmark::command
