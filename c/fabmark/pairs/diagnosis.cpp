#include "c/fabmark/pairs/diagnosis.hpp"

#include <algorithm>

#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/explain/verdict.hpp"
#include "c/fabmark/pairs/blame.hpp"
#include "c/fabmark/pairs/coverage.hpp"
#include "util/text.hpp"

namespace fabmark::command::pairs {
namespace {

class Diagnoser {
  public:
    Diagnoser(const Investigation& investigation, const Log& log, const References& references)
        : investigation_(investigation), fabric_(investigation.fabric), log_(log), references_(references) {}

    Diagnosis diagnose() {
        for (const Inquest& inquest : investigation_.inquests) {
            Judgement judgement = inquest.judge();
            judge_kind(inquest.baseline, judgement);
            judge_tiers(inquest.baseline, judgement);
            spare_a_majority(inquest.baseline, judgement);
            pass_on_charges(inquest.baseline, judgement);
        }
        blame_.add(investigation_);
        blame_.settle(out_);
        judge_nics();
        std::stable_sort(out_.findings.begin(), out_.findings.end(),
                         [](const Finding& a, const Finding& b) { return a.verdict > b.verdict; });
        add_facts();
        add_causes();
        conclude();
        return std::move(out_);
    }

  private:
    static double line_mbps(const Baseline& baseline) {
        return baseline.metric == Metric::bandwidth ? baseline.kind.gbps * 1e3 / 8 : 0;
    }

    static bool has_tiers_by_design(const Baseline& baseline) {
        return baseline.kind.is_inside || baseline.metric == Metric::latency;
    }

    // Of a rate that a link reaches alone. One that cannot be set against a line rate is `otherwise`.
    [[nodiscard]] Verdict against_line(double mbps, const Baseline& baseline, Verdict otherwise) const {
        const double line = line_mbps(baseline);
        return line == 0 ? otherwise : grade_share(mbps / line, references_.healthy_share_of_link, references_);
    }

    static std::string figure_text(double merit, const Baseline& baseline) {
        const double line = line_mbps(baseline);
        return merit_text(merit, baseline.metric) +
               (line > 0 ? concat(" (", percent_text(merit / line), " of the line rate)") : "");
    }

    [[nodiscard]] std::string list_of(const std::vector<std::uint32_t>& ends) const {
        Words names;
        for (const std::uint32_t end : ends) {
            names.push_back(fabric_.name_of(end));
        }
        return some_of(names, 8);
    }

    void add(Verdict verdict, const std::string& subject, const std::string& text) {
        out_.findings.push_back({verdict, "fabric", subject, text});
    }

    void judge_kind(const Baseline& baseline, const Judgement& judgement) {
        const double typical = baseline.tiers[0].typical;
        const double best = std::max(typical, judgement.alone[0]);
        const Verdict verdict = against_line(best, baseline, Verdict::healthy);
        const std::string links = "the links " + fabric_.name_of(baseline.kind);
        const bool is_mostly_far = has_tiers_by_design(baseline) && baseline.tiers[1].links > baseline.tiers[0].links;
        const double usual = baseline.tiers.at(is_mostly_far ? 1 : 0).typical;
        out_.yardsticks[baseline.kind].at(static_cast<std::size_t>(baseline.metric)) =
            verdict == Verdict::healthy ? usual : line_mbps(baseline);
        typical_[baseline.kind].push_back(figure_text(usual, baseline));
        has_line_rate_ = has_line_rate_ || line_mbps(baseline) > 0;
        // A library may spread a message over two NICs, or over all that are equally near.
        const double most_mbps =
            static_cast<double>(std::max<std::size_t>(coverage_.most_near, 2)) * line_mbps(baseline);
        avoids_network_ = avoids_network_ || (most_mbps > 0 && typical > 1.1 * most_mbps);
        if (verdict != Verdict::healthy) {
            add(judgement.alone[0] > 0 ? verdict : Verdict::review, links,
                concat("even the good ones give only ", figure_text(best, baseline), '.'));
            has_common_fault_ = true;
        } else if (against_line(typical, baseline, Verdict::healthy) != Verdict::healthy) {
            add_congestion(links, typical, best, baseline);
        }
    }

    void add_congestion(const std::string& links, double together, double alone, const Baseline& baseline) {
        add(Verdict::review, links,
            concat(figure_text(together, baseline), " when pairs run together, and ", figure_text(alone, baseline),
                   " alone."));
        is_congested_ = true;
    }

    void judge_tiers(const Baseline& baseline, const Judgement& judgement) {
        const double typical = baseline.tiers[1].typical;
        // Latencies that are alike when retested have fallen into groups by chance.
        if (typical == 0 ||
            (baseline.metric == Metric::latency &&
             judgement.alone[1] >= baseline.limit(std::max(judgement.alone[0], baseline.tiers[0].typical)))) {
            return;
        }
        const auto islands = baseline.islands();
        Words groups;
        for (const auto& island : islands) {
            groups.push_back('[' + list_of(island) + ']');
        }
        const std::string links = concat("the links between ", islands.size(), " groups");
        const std::string within = merit_text(baseline.tiers[0].typical, baseline.metric);
        const double best = std::max(typical, judgement.alone[1]);
        const Verdict verdict = against_line(best, baseline, Verdict::review);
        if (has_tiers_by_design(baseline) || against_line(typical, baseline, Verdict::review) == Verdict::healthy) {
            out_.facts.push_back({"Tiers", concat("Of the links ", fabric_.name_of(baseline.kind), ", those within ",
                                                  islands.size(), " groups give ", within, ", and those between them ",
                                                  merit_text(typical, baseline.metric), '.')});
            return;
        }
        if (verdict == Verdict::healthy || best >= baseline.limit(baseline.tiers[0].typical)) {
            add_congestion(links, typical, best, baseline);
        } else {
            add(judgement.alone[1] > 0 ? verdict : Verdict::review, links,
                concat(figure_text(best, baseline), " against ", within, " within them."));
            has_slow_uplink_ = true;
        }
        out_.findings.back().text += " The groups: " + some_of(groups, 4) + '.';
    }

    // Where half are slower than the rest, the rest may be the odd ones: two guests of one hypervisor, say. Only the
    // line rate can tell.
    void spare_a_majority(const Baseline& baseline, Judgement& judgement) {
        const auto is_of_end = [](const Charge& charge) {
            return charge.leg.from == charge.leg.to && charge.standing == Charge::Standing::confirmed;
        };
        std::set<std::uint32_t> ends;
        for (const Charge& charge : judgement.charges) {
            if (is_of_end(charge)) {
                ends.insert(charge.leg.from);
            }
        }
        const auto all = std::count_if(baseline.links.begin(), baseline.links.end(), [](auto n) { return n > 0; });
        if (2 * std::ssize(ends) < all) {
            return;
        }
        const Charge example = *std::find_if(judgement.charges.begin(), judgement.charges.end(), is_of_end);
        std::erase_if(judgement.charges, [&](const Charge& charge) {
            return is_of_end(charge) && against_line(charge.leg.merit, baseline, Verdict::healthy) == Verdict::healthy;
        });
        if (line_mbps(baseline) == 0) {
            add(Verdict::review, concat(ends.size(), " of ", all),
                concat(merit_text(example.leg.merit, baseline.metric), " against ",
                       merit_text(example.reference, baseline.metric),
                       " of the others: ", list_of({ends.begin(), ends.end()}), ". So many may be the rule",
                       baseline.metric == Metric::bandwidth && !baseline.kind.is_inside ? "; --link decides." : "."));
        }
    }

    // A latency that is high once has met a busy or sleeping core, and a copy within a node the other pairs' copies.
    // Neither is a fault.
    void pass_on_charges(const Baseline& baseline, const Judgement& judgement) {
        const bool is_host_copy = baseline.kind.is_inside && !log_.plan.is_on_device;
        // Other work on one of two cores makes a copy's directions differ, and no third rank is there to tell.
        if (is_host_copy && fabric_.size() == 2) {
            return;
        }
        for (const Charge& charge : judgement.charges) {
            if (charge.standing == Charge::Standing::flaky && (baseline.metric == Metric::latency || is_host_copy)) {
                blips_.insert(charge.leg.pair());
            } else {
                blame_.add(charge, baseline);
            }
        }
    }

    // A rank whose NIC is down takes its neighbor's, which is idle, and reads the full rate.
    void judge_nics() {
        const std::vector<std::size_t>& counts = coverage_.nics_by_node;
        std::map<std::size_t, std::size_t> most;  // by the count of ranks
        for (std::size_t node = 0; node < counts.size(); ++node) {
            std::size_t& of_its_like = most[fabric_.node_ends[node].size()];
            of_its_like = std::max(of_its_like, counts[node]);
        }
        for (std::size_t node = 0; node < counts.size(); ++node) {
            const std::vector<std::uint32_t>& ends = fabric_.node_ends[node];
            if (counts[node] < most[ends.size()]) {
                out_.findings.push_back(
                    {Verdict::review, "suspect", fabric_.host_of(ends[0]),
                     concat("its ranks are near ", counted(counts[node], "working NIC"), " where another node's have ",
                            most[ends.size()], ", so a port is down or slow, or the ranks are bound differently."),
                     ends});
            }
        }
    }

    void add_facts() {
        std::vector<Fact> facts{
            {"Measured",
             concat(counted(log_.survey.size(), "pair"), " in ", counted(log_.survey_rounds, "round"), ", then ",
                    counted(log_.retests.size(), "retest"), " in ", counted(log_.retest_rounds, "round"), '.')}};
        for (const auto& [kind, figures] : typical_) {
            facts.push_back({facts.size() == 1 ? "A good link" : "",
                             concat(join(figures, " and "), ", ", fabric_.name_of(kind), '.')});
        }
        facts.push_back({"Validation", !log_.wrong_data.empty() ? "FAILED. " + shortened(log_.wrong_data, 400)
                                       : log_.plan.is_checked   ? "Passed."
                                                                : "The data was not checked."});
        out_.facts.insert(out_.facts.begin(), facts.begin(), facts.end());
        if (coverage_.has_free_choice) {
            out_.facts.push_back(
                {"Not tested",
                 "Each NIC by itself: several are equally near a rank, and the library may have taken any."});
        }
        if (!blips_.empty()) {
            out_.facts.push_back({"Noise", concat(counted(blips_.size(), "pair"),
                                                  " read slow once in latency or in shared memory, and then passed.")});
        }
    }

    [[nodiscard]] std::size_t count_of(const char* kind) const {
        return static_cast<std::size_t>(std::count_if(out_.findings.begin(), out_.findings.end(),
                                                      [&](const Finding& f) { return f.kind == kind; }));
    }

    void add_causes() {
        const auto add_if = [&](bool holds, const std::string& cause) {
            if (holds) {
                out_.causes.push_back(cause);
            }
        };
        Words slow_ports;
        for (std::uint32_t end = 0; end < fabric_.size(); ++end) {
            const double gbps = log_.plan.ends[end].gbps;
            if (gbps > 0 && gbps < fabric_.expected_gbps[end] && fabric_.node_ends.size() > 1) {
                slow_ports.push_back(concat(fabric_.name_of(end), " at ", bits_text(gbps)));
            }
        }
        add_if(!slow_ports.empty() && !out_.findings.empty(),
               "A port that has come up too slow: " + some_of(slow_ports, 8) + '.');
        add_if(!log_.wrong_data.empty(), "Wrong data: memory, a NIC or a driver; on every link, the library.");
        add_if(count_of("node") > 0,
               "A node: its port, cable or PCIe link, its binding, or other work on it. fabmark info shows the links.");
        add_if(count_of("NIC") > 0, "A NIC: its cable, firmware or PCIe link, or its port on the switch.");
        add_if(count_of("GPU") + count_of("rank") > 0, "A rank or GPU: its NIC, NVLink or PCIe link, or its binding.");
        add_if(count_of("link") > 0,
               "A link: a cable or port on its route; inside a node, an NVLink or a PCIe switch.");
        add_if(count_of("rail") > 0, "A rail: its switch, or a setting that keeps the library off its NICs.");
        add_if(has_common_fault_,
               "All links: a fall-back to sockets, the wrong NIC, no GPUDirect RDMA, or slow PCIe links.");
        add_if(has_slow_uplink_, "Between groups: the links between their switches.");
        add_if(is_congested_ || count_of("flaky") > 3,
               "Slow only together: an oversubscribed fabric, routes that collide, or another job's traffic.");
        add_if(count_of("flaky") > 0,
               "Flaky: a link that flaps, or passing load. A pair that recurs in another run is at fault.");
    }

    void conclude() {
        Words parts;
        for (const std::string kind : {"node", "NIC", "GPU", "rank", "link", "rail", "fabric", "flaky", "suspect"}) {
            Words subjects;
            for (const Finding& finding : out_.findings) {
                if (finding.kind == kind) {
                    subjects.push_back(finding.subject);
                }
            }
            if (!subjects.empty()) {
                parts.push_back(concat(heading_of(kind, subjects.size()), ": ", some_of(subjects, 4, "; "), '.'));
            }
        }
        out_.reason = join(parts, " ");
        out_.verdict = out_.findings.empty() ? Verdict::healthy : out_.findings[0].verdict;
        if (!log_.is_complete) {
            out_.verdict = out_.verdict == Verdict::fail ? Verdict::fail : Verdict::inconclusive;
            out_.reason = concat("The run ended after ", log_.survey_rounds, " of ", counted(log_.plan.rounds, "round"),
                                 log_.survey_rounds == log_.plan.rounds ? ", before its retests were done." : ".",
                                 parts.empty() ? "" : " ", out_.reason);
        } else if (parts.empty()) {
            conclude_without_findings();
        }
    }

    void conclude_without_findings() {
        const bool has_network = fabric_.node_ends.size() > 1;
        if (avoids_network_) {
            out_.verdict = log_.plan.between == Between::nodes ? Verdict::inconclusive : Verdict::healthy;
            out_.reason =
                "No link is slower than its like, but the network was not tested: the rate between nodes is far above "
                "the line rate. The traffic took another path, such as NVLink, or the line rate is not as stated.";
        } else if (coverage_.has_merged_rails) {
            out_.verdict = Verdict::inconclusive;
            out_.reason =
                "No link is slow, but the rails were not told apart, so a bad NIC may be hidden. Give --nccl, or "
                "each rank one NIC in UCX_NET_DEVICES; --rails 1 judges only the nodes.";
        } else if (!has_line_rate_ && log_.survey.size() == typical_.size()) {
            out_.verdict = Verdict::no_reference;
            out_.reason = concat("One link has none to be compared with",
                                 has_network ? "; give its rate as in --link 400G." : ".");
        } else {
            out_.reason =
                concat("No link ", log_.plan.partners > 0 ? "that was sampled " : "", "is slower than its like",
                       has_line_rate_ ? ", and those between nodes are near their line rate." : ".",
                       has_network && !has_line_rate_ ? " Whether all are slow is unknown; --link tells." : "",
                       coverage_.text());
        }
    }

    const Investigation& investigation_;
    const Fabric& fabric_;
    const Log& log_;
    const References& references_;
    Coverage coverage_{fabric_};
    Blame blame_{fabric_};
    Diagnosis out_;
    std::map<Kind, Words> typical_;
    std::set<Pair> blips_;
    bool has_line_rate_ = false;
    bool avoids_network_ = false;
    bool has_common_fault_ = false;
    bool has_slow_uplink_ = false;
    bool is_congested_ = false;
};

}  // namespace

Diagnosis diagnose(const Investigation& investigation, const Log& log, const References& references) {
    return Diagnoser(investigation, log, references).diagnose();
}

std::string heading_of(const std::string& kind, std::size_t count) {
    if (kind == "fabric" || kind == "flaky" || kind == "suspect") {
        return kind == "fabric" ? "Slow" : (kind == "flaky" ? "Flaky" : "Suspect");
    }
    return concat("Bad ", kind, count > 1 ? "s" : "");
}

std::string merit_text(double merit, Metric metric) {
    return metric == Metric::bandwidth ? rate_text(merit / 1e3) : fixed(1 / merit, merit > 0.1 ? 2 : 1) + " us";
}

}  // namespace fabmark::command::pairs
