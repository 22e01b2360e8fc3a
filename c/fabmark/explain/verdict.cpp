#include "c/fabmark/explain/verdict.hpp"

#include <algorithm>
#include <cmath>

#include "c/fabmark/common/layout.hpp"
#include "util/text.hpp"

namespace fabmark::command {
namespace {

std::string share_text(const Expectation& expected, double rate) {
    const std::string share = percent_text(rate / expected.rate);
    if (expected.reference != nullptr) {
        return concat(rate_text(rate), " is ", share, " of the reference.");
    }
    const double link_rate = rate / expected.rate_per_link_rate;
    const double gbps = 8 * link_rate;
    const std::string bits = gbps >= 1 ? fixed(gbps, gbps < 10 ? 1 : 0) + " Gb/s" : fixed(gbps * 1e3, 0) + " Mb/s";
    std::string text = expected.rate_per_link_rate == 1
                           ? concat(rate_text(rate), " is ", bits, ", ", share, " of the link.")
                           : concat(rate_text(rate), " is ", share, " of ", rate_text(expected.rate), ": ",
                                    rate_text(link_rate), ", or ", bits, ", on each link.");
    if (const LinkReference* link = expected.link) {
        text += concat(" A healthy link gives ", link->least_gb_per_s,
                       link->most_gb_per_s > link->least_gb_per_s ? concat(" to ", link->most_gb_per_s) : "", " GB/s (",
                       link->source, "); this is ",
                       percent_text(2 * link_rate / (link->least_gb_per_s + link->most_gb_per_s)), " of that.");
    }
    return text;
}

// What the results themselves point to comes first.
Words causes_of(const Series& series, const StoredRun& run, const Expectation& expected, double rate) {
    Words causes;
    const auto add = [&](bool holds, const std::string& cause) {
        if (holds) {
            causes.push_back(cause);
        }
    };
    const std::string path = run.setup_value(setup_names::path);
    const bool is_gb10 = contains(run.setup_value(setup_names::gpu), "GB10");
    add(contains(path, "sockets"), sockets_cause);
    add(contains(path, "without GPUDirect") && !is_gb10, gpudirect_cause);
    add(expected.reference != nullptr && contains(path, "shared memory"), p2p_cause);
    for (const std::string& note : run.notes) {
        add(contains(note, "that sharing"), printable(note));
    }
    for (const std::string& warning : run.warnings) {
        causes.push_back(printable(warning));
    }
    Words settings;
    for (const auto& [name, value] : run.setup) {
        if (name.starts_with(series.is_nccl() ? "NCCL_" : "UCX_") && !name.starts_with("NCCL_DEBUG") &&
            name != "NCCL_VERSION") {
            settings.push_back(shortened(concat(name, '=', value)));
        }
    }
    add(!settings.empty(), concat("Settings may hold the library back: ", join(settings, ", "), ". Try without them."));
    if (const AllReduceReference* reference = expected.reference) {
        add(rate > 0.9 * reference->without_nvls_gb_per_s && reference->without_nvls_gb_per_s > 0,
            concat("NVLS may be off: without it these GPUs give ", rate_text(reference->without_nvls_gb_per_s),
                   ". Check the fabric manager."));
        causes.emplace_back("An NVLink is down, or one GPU is throttled. Check nvidia-smi nvlink -s and the clocks.");
        return causes;
    }
    const double nics = static_cast<double>(expected.nics) * rate / expected.rate / 0.94;
    add(expected.nics > 1 && nics > 0.8,
        concat("The rate is about that of ", std::lround(nics), " of the ", expected.nics,
               " NICs: some may be down, or not chosen (NCCL_IB_HCA, UCX_NET_DEVICES)."));
    add(is_gb10, "On a GB10 one port appears as two PCIe devices of about 100 Gb/s each, and both must be in use.");
    const std::string firmware = run.setup_value("NIC firmware");
    causes.push_back(concat("The NIC's firmware", firmware.empty() ? "" : " (" + shortened(firmware) + ')',
                            " or driver: compare them with those of a healthy system."));
    add(path.empty() && series.is_nccl(),
        "No GPUDirect RDMA, or a fall-back to sockets: a run with NCCL_DEBUG=INFO shows the path.");
    causes.emplace_back(
        "The wrong NIC, a link that has trained at a lower rate, or an oversubscribed or badly routed fabric.");
    return causes;
}

std::pair<Verdict, std::string> verdict_of(const Expectation& expected, const Reached& reached,
                                           const References& references) {
    const double share = reached.gb_per_s / expected.rate;
    const std::string reached_text = concat(percent_text(share), " of the expected rate");
    if (reached.gb_per_s > 1.1 * expected.upper) {
        return {Verdict::review, reached_text +
                                     " is more than this hardware can carry. The link or the count of NICs is not as "
                                     "stated, the traffic took another path, or the switches reduce."};
    }
    const Verdict grade = grade_share(share, expected.healthy_share, references);
    if (grade == Verdict::healthy) {
        return {Verdict::healthy,
                concat(reached_text, "; ", percent_text(expected.healthy_share), " or more is healthy.")};
    }
    if (!expected.fills_link) {
        return {Verdict::no_reference,
                "This test waits for each operation, so it need not fill the link; osu_bw should."};
    }
    const bool is_small_for_reference =
        expected.reference != nullptr && reached.bytes < expected.reference->bytes && grade != Verdict::fail;
    if (!reached.is_plateau || is_small_for_reference) {
        return {Verdict::inconclusive,
                concat(reached_text, " at ", size_text(reached.bytes),
                       " is low, but larger sizes may do better. Run a sweep up to ",
                       size_text(std::max<std::uint64_t>(
                           expected.reference != nullptr ? expected.reference->bytes : 1UL << 30, 4 * reached.bytes)),
                       '.')};
    }
    if (grade == Verdict::fail) {
        return {Verdict::fail, concat(reached_text, "; under ", percent_text(references.failing_share), " fails.")};
    }
    return {Verdict::review,
            concat(reached_text, " is short of the healthy ", percent_text(expected.healthy_share), '.')};
}

}  // namespace

// Small sizes have flat stretches of their own. From a GiB on, no latency is left to hide the rate.
Reached reached_in(const std::map<std::uint64_t, double>& rates, const Plateau& plateau) {
    // One last size below the best may be a stall; two are a curve that has passed its peak.
    const double of_last_two =
        rates.size() > 1 ? std::max(plateau.bandwidth, std::next(rates.rbegin())->second) : plateau.bandwidth;
    const auto is_well_above = [&](const auto& point) { return point.second > 1.1 * of_last_two; };
    const bool has_stopped_rising = plateau.is_reached() || std::any_of(rates.begin(), rates.end(), is_well_above);
    return {plateau.bandwidth, plateau.last_bytes, plateau.last_bytes >= (has_stopped_rising ? 1UL << 20 : 1UL << 30)};
}

Verdict grade_share(double share, double healthy_share, const References& references) {
    if (share >= healthy_share) {
        return Verdict::healthy;
    }
    return share < references.failing_share ? Verdict::fail : Verdict::review;
}

void judge(const Series& series, const StoredRun& run, const Reached& reached, const Hints& hints,
           Explanation& explanation) {
    const auto expected = expect(series, run, hints, explanation.reason);
    if (!expected) {
        if (contains(run.setup_value(setup_names::path), "sockets")) {
            explanation.reason = "NCCL used TCP sockets. " + explanation.reason;
            explanation.verdict = Verdict::review;
            explanation.causes = {sockets_cause};
        }
        return;
    }
    explanation.expected_gb_per_s = expected->rate;
    for (const std::string& line : expected->arithmetic) {
        explanation.facts.push_back({&line == expected->arithmetic.data() ? "Expected" : "", line});
    }
    explanation.facts.push_back({"Reached", share_text(*expected, reached.gb_per_s)});
    if (!expected->caveat.empty()) {
        explanation.facts.push_back({"Take care", expected->caveat});
    }
    std::tie(explanation.verdict, explanation.reason) = verdict_of(*expected, reached, hints.references);
    if (explanation.verdict > Verdict::healthy && reached.gb_per_s < expected->rate) {
        explanation.causes = causes_of(series, run, *expected, reached.gb_per_s);
    }
}

}  // namespace fabmark::command
