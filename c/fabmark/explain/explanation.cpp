#include "c/fabmark/explain/explanation.hpp"

#include <algorithm>
#include <set>

#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/common/sources.hpp"
#include "c/fabmark/explain/cliffs.hpp"
#include "c/fabmark/explain/verdict.hpp"
#include "util/result/plateau.hpp"
#include "util/text.hpp"

namespace fabmark::command {
namespace {

std::vector<std::size_t> groups_by_setup(const Results& results) {
    std::map<std::pair<std::string, std::map<std::string, std::string>>, std::size_t> firsts;
    std::vector<std::size_t> groups;
    for (const StoredRun& run : results.runs) {
        auto setup = run.setup;
        setup.erase(setup_names::cores);
        groups.push_back(run.is_from_log
                             ? groups.size()
                             : firsts.try_emplace({run.label, std::move(setup)}, groups.size()).first->second);
    }
    return groups;
}

// The tests of one launch may each take another path, and one of MPI takes none of NCCL's.
StoredRun with_path_of(const Series& series, std::size_t index, StoredRun run) {
    if (series.paths.contains(index)) {
        run.setup[setup_names::path] = series.paths.at(index);
    } else if (!series.is_from_log || !series.is_nccl()) {
        run.setup.erase(setup_names::path);
    }
    return run;
}

class Explainer {
  public:
    Explainer(const Results& results, const Subject& subject)
        : results_(results),
          subject_(subject),
          series_(*subject.series),
          run_(with_path_of(series_, subject.runs[0], results.runs[subject.runs[0]])),
          curve_(curve_of(subject.own)) {}

    Explanation explain(const Hints& hints) {
        out_.benchmark = printable(series_.benchmark);
        out_.traits = describe(subject_.traits());
        out_.source = concat(run_.source, run_.label.empty() ? "" : ", label " + quote(run_.label),
                             subject_.runs.size() > 1 ? ", median of " + launches_text(subject_.runs.size()) : "");
        add_setup();
        const bool is_alone = series_.count("group_ranks") == 1;
        const bool is_sound = add_validation();
        if (!is_sound || is_alone) {
            out_.verdict = is_sound ? Verdict::invalid : Verdict::fail;
            out_.reason = is_sound ? "Each job had one rank, so nothing was communicated and the figures mean nothing."
                                   : "The library delivered wrong data, which makes its figures void.";
            out_.causes = {
                is_sound ? "If several tasks were started, the launcher does not match the MPI library (try srun "
                           "--mpi=pmix or pmi2), or the program was built without MPI."
                         : "A fault in the library, a driver or the hardware. Try another version, and other nodes."};
            return out_;
        }
        add_small_messages();
        add_largest_size();
        const auto reached = add_plateau();
        add_lines("Cliffs", cliffs_in(curve_, series_.is_rate), curve_.size() > 2 ? "None." : "");
        add_lines("Remarks", series_.remarks);
        add_lines("Notes", run_.notes);
        add_lines("Placement", run_.warnings);
        out_.reason = "This test gives no rate to set against the hardware.";
        if (reached) {
            judge(series_, run_, *reached, hints, out_);
        }
        const bool is_whole = std::all_of(subject_.runs.begin(), subject_.runs.end(),
                                          [&](std::size_t run) { return !has_not_finished(results_.runs[run]); });
        if (!is_whole && out_.verdict == Verdict::healthy) {
            out_.verdict = Verdict::review;
            out_.reason += " But the launch did not finish.";
        }
        return out_;
    }

  private:
    void add(const std::string& label, const std::string& text) {
        if (!text.empty()) {
            out_.facts.push_back({label, text});
        }
    }

    void add_lines(const std::string& label, const Words& lines, const std::string& if_none = "") {
        for (const std::string& line : lines.empty() ? Words{if_none} : lines) {
            add(out_.facts.empty() || lines.size() < 2 || line == lines[0] ? label : "", shortened(line, 400));
        }
    }

    void add_setup() {
        Words parts;
        for (const std::string name :
             {setup_names::gpu, setup_names::nccl, "MPI", "links", "NIC firmware", setup_names::program}) {
            const std::string value = shortened(run_.setup_value(name));
            if (!value.empty()) {
                parts.push_back(name == setup_names::gpu || name == "MPI" ? value : concat(name, ' ', value));
            }
        }
        add("Set-up", join(parts, "; "));
        const std::string path = shortened(run_.setup_value(setup_names::path), 400);
        if (series_.is_nccl()) {
            add("Path", path.empty() ? "Not shown; NCCL_DEBUG=INFO logs it."
                                     : path + (run_.is_from_log && run_.links > 0
                                                   ? concat(", over ", counted(run_.links, "NIC"), " a node.")
                                                   : "."));
        }
    }

    bool add_validation() {
        std::array<std::size_t, 3> counts{};  // by Validation
        for (const Reading* reading : subject_.all) {
            if (reading->validation == Validation::fail) {
                add("Validation", concat("FAILED at ", size_text(reading->bytes), ". ",
                                         shortened(results_.runs[reading->run].message, 400)));
                return false;
            }
            ++counts.at(static_cast<std::size_t>(reading->validation));
        }
        if (run_.is_from_log && run_.ending == Ending::wrong_data) {
            add("Validation", "FAILED. " + shortened(run_.message, 400));
            return false;
        }
        add("Validation", counts[1] == 0 ? "The data was not checked."
                                         : (counts[0] == 0 ? "Passed."
                                                           : concat("Passed in the ", counts[1], " of ",
                                                                    subject_.all.size(), " rows that were checked.")));
        return true;
    }

    void add_small_messages() {
        constexpr std::uint64_t largest_small = 1024;
        if (curve_.empty() || curve_.begin()->first > largest_small) {
            return;
        }
        const auto& [bytes, point] = *curve_.begin();
        if (series_.is_rate) {
            return add("Small messages", concat(fixed(point.median() / static_cast<double>(std::max(bytes, 1UL))),
                                                " million a second at ", size_text(bytes), '.'));
        }
        std::string text = concat(fixed(point.median()), " us at ", size_text(bytes));
        if (point.launches.size() > 1) {
            text += concat(" (launches: ", fixed(point.launches.front()), " to ", fixed(point.launches.back()), ')');
        }
        const Curve slowest = curve_of(subject_.own, &Reading::slowest_rank);
        if (slowest.contains(bytes) && slowest.at(bytes).median() > 1.1 * point.median()) {
            text += concat("; ", fixed(slowest.at(bytes).median()), " us on the slowest rank");
        }
        add("Latency", text + '.');
    }

    // In GB/s: the bus bandwidth of a collective, the table's bandwidth, or a message's size over its latency.
    [[nodiscard]] double rate_of(const Reading& reading) const {
        if (series_.is_rate) {
            return reading.figure / 1e3;
        }
        const bool is_ping_pong = operation_of(series_.benchmark) == "latency" && reading.figure > 0;
        return is_ping_pong ? static_cast<double>(reading.bytes) / reading.figure / 1e3 : reading.busbw_gbps;
    }

    [[nodiscard]] std::string table_rate_text(double gb_per_s) const {
        return series_.is_rate ? fixed(gb_per_s * 1e3) + " MB/s" : fixed(gb_per_s, gb_per_s < 1 ? 3 : 2) + " GB/s";
    }

    void add_largest_size() {
        if (curve_.size() > 1 && !series_.is_rate) {
            const auto& [bytes, point] = *curve_.rbegin();
            const Curve rates = curve_of(subject_.own, &Reading::busbw_gbps);
            add("Largest size",
                concat(fixed(point.median()), " us at ", size_text(bytes),
                       rates.contains(bytes) ? ", " + table_rate_text(rates.at(bytes).median()) : "", '.'));
        }
    }

    std::optional<Reached> add_plateau() {
        std::vector<Reading> rated;
        rated.reserve(subject_.all.size());
        Readings readings;
        for (const Reading* reading : subject_.all) {
            readings.push_back(&rated.emplace_back(
                Reading{.run = reading->run, .bytes = reading->bytes, .figure = rate_of(*reading)}));
        }
        std::map<std::uint64_t, double> rates;
        for (const auto& [bytes, point] : curve_of(readings)) {
            rates.emplace_hint(rates.end(), bytes, point.median());
        }
        if (rates.empty()) {
            return std::nullopt;
        }
        const auto by_rate = [](const auto& a, const auto& b) { return a.second < b.second; };
        const auto best = *std::max_element(rates.begin(), rates.end(), by_rate);
        const Reading& best_row = *std::max_element(
            rated.begin(), rated.end(), [](const Reading& a, const Reading& b) { return a.figure < b.figure; });
        const auto peak = subject_.runs.size() > 1 ? best : decltype(best){best_row.bytes, best_row.figure};

        const Plateau plateau = plateau_of(rates);
        const Reached reached = reached_in(rates, plateau);
        const std::string rate =
            table_rate_text(plateau.bandwidth) + (subject_.all.back()->busbw_gbps > 0 ? " of bus bandwidth" : "");
        const std::string sizes =
            plateau.first_bytes == plateau.last_bytes
                ? " at " + size_text(plateau.last_bytes)
                : concat(" from ", size_text(plateau.first_bytes), " to ", size_text(plateau.last_bytes));
        add("Plateau",
            reached.is_plateau ? concat(rate, sizes, '.') : concat("Not shown by these sizes: ", rate, sizes, '.'));
        if (rates.size() > 1 && peak.first >= 1 << 10) {
            add("Peak", concat(table_rate_text(peak.second), " at ", size_text(peak.first), '.'));
        }
        return reached;
    }

    const Results& results_;
    const Subject& subject_;
    const Series& series_;
    StoredRun run_;
    Curve curve_;
    Explanation out_;
};

}  // namespace

const char* word_of(Verdict verdict) {
    return std::array{"no reference", "healthy", "inconclusive", "review", "invalid", "fail"}.at(
        static_cast<std::size_t>(verdict));
}

std::vector<Explanation> explain(const Results& results, const Hints& hints) {
    std::vector<Explanation> explanations;
    for (const Subject& subject : subjects_of(results, groups_by_setup(results))) {
        explanations.push_back(Explainer(results, subject).explain(hints));
    }
    return explanations;
}

Words remarks_on_launches(const Results& results) {
    Words remarks;
    std::set<std::pair<std::string, std::string>> skips;
    for (const StoredRun& run : results.runs) {
        if (run.ending != Ending::ok && run.ending != Ending::unknown) {
            remarks.push_back(
                concat(run.source, ": this launch ",
                       run.ending == Ending::cut_short ? "was cut short." : "failed: " + shortened(run.message, 400)));
        }
        skips.insert(run.skips.begin(), run.skips.end());
    }
    for (const auto& [benchmark, reason] : skips) {
        remarks.push_back(shortened(concat(benchmark, " was skipped: ", reason), 400));
    }
    return remarks;
}

int status_of(Verdict worst) {
    return worst == Verdict::fail ? status::fail : (worst == Verdict::healthy ? status::pass : status::unable);
}

}  // namespace fabmark::command
