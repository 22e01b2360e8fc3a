#include "c/fabmark/accept/topic.hpp"

#include <algorithm>

#include "c/fabmark/common/layout.hpp"
#include "util/limits.hpp"

namespace fabmark::command::accept {
namespace {

// A figure that is missing was unknown, unless it is one that Fabmark always has.
template <class Record>
Record read(const StoredFields& fields) {
    Record record;
    record.each_field([&]<class Value>(const char* name, Value& value) {
        if constexpr (std::is_same_v<Value, std::string>) {
            value = fields.text(name, "");
        } else if constexpr (std::is_same_v<Value, std::uint64_t>) {
            value = fields.count(name);
        } else if constexpr (std::is_same_v<Value, double>) {
            value = burn::is_known(value) ? fields.number(name) : fields.number(name, value);
        } else if constexpr (std::is_same_v<Value, std::vector<double>>) {
            value = fields.numbers(name);
        } else {
            value = fields.counts(name);
        }
    });
    return record;
}

void require_among(const std::string& word, const char* name, const Words& known) {
    if (std::count(known.begin(), known.end(), word) == 0) {
        throw Error(name, " must be one of ", join(known, ", "), ", and is ", quote(word));
    }
}

void require_sound(const AllReduce& test) {
    using A = AllReduce;
    require_among(test.stage, "stage", {A::inside_node, A::one_rail, A::all_gpus});
    require_among(test.state, "state", {A::planned, A::started, A::finished, A::wrong, A::skipped});
    const auto& rates = test.busbw_gb_per_s;
    if (rates.size() != test.bytes.size() || std::any_of(rates.begin(), rates.end(), [](double r) { return r < 0; })) {
        throw Error("busbw_GBps must have a rate for each of the bytes, and none that is negative");
    }
}

std::string checks_text(const std::vector<Check>& checks) {
    constexpr std::size_t column = 35;
    std::string text;
    for (const auto& [subject, one, members] : checks) {
        const std::string grade = burn::word_of(one.grade);
        text += hanging(concat("  ", grade, std::string(12 - grade.size(), ' '), subject), one.measured, column);
        if (!one.expected.empty()) {
            text += hanging("", concat("expected ", one.expected, one.source.empty() ? "" : " (" + one.source + ')'),
                            column);
        }
        text += one.cause.empty() ? "" : hanging("", one.cause, column);
    }
    return text;
}

std::string reason_of(const Judgement& judgement) {
    Words parts;
    for (const auto& [grade, heading] : {std::pair{Grade::fail, "Failed: "}, std::pair{Grade::review, "To review: "},
                                         std::pair{Grade::untested, "Not tested: "}}) {
        Words subjects;
        for (const Check& check : judgement.checks) {
            if (check.finding.grade == grade && (subjects.empty() || subjects.back() != check.subject)) {
                subjects.push_back(check.subject);
            }
        }
        if (!subjects.empty()) {
            parts.push_back(concat(heading, join(subjects, "; "), '.'));
        }
    }
    return parts.empty() ? concat("All ", judgement.checks.size(), " checks passed.") : join(parts, " ");
}

class Acceptance final : public Topic {
  public:
    std::uint64_t add(const StoredFields& record) override {
        const std::string kind = record.kind();
        const std::string part = kind.substr(std::min(kind.find('_'), kind.size()));
        if (part.empty()) {
            begin(record);
        } else if (name_.empty()) {
            throw Error("the record that begins this ", kind.substr(0, kind.find('_')), " is missing");
        } else if (part == "_node") {
            evidence_.nodes.push_back(read<NodeState>(record));
        } else if (part == "_gpu") {
            gpus_[record.count("gpu")] = evidence_.gpus.size();
            if (evidence_.gpus.emplace_back(burn::Burned{read<burn::Gpu>(record)}).gpu.index >=
                limits::stored_node_gpus) {
                throw Error("a node may have at most ", limits::stored_node_gpus, " GPUs");
            }
        } else if (part == "_sample") {
            add_sample(gpu_of(record).samples, read<burn::Sample>(record));
        } else if (part == "_event") {
            using E = burn::Event;
            require_among(record.text("state"), "state",
                          {E::ready, E::wrong, E::finished, E::interrupted, E::unable, E::fault});
            gpu_of(record).take(read<E>(record));
        } else if (part == "_all_reduce") {
            const auto test = read<AllReduce>(record);
            require_sound(test);
            const auto [known, is_new] = tests_.try_emplace({test.stage, test.name}, evidence_.all_reduces.size());
            (is_new ? evidence_.all_reduces.emplace_back() : evidence_.all_reduces[known->second]) = test;
        }
        return 1;
    }

    [[nodiscard]] Account account(const Occasion& occasion) const override {
        constexpr std::size_t most_gpus = 32;
        const Judgement judgement = judged(occasion);
        const burn::Settings& settings = evidence_.settings;
        const auto worst = static_cast<std::size_t>(judgement.worst);
        Explanation explanation{
            name_, concat(counted(evidence_.gpus.size(), "GPU"), " on ", counted(evidence_.nodes.size(), "node"), ", ",
                          shortened(upper(settings.type)), " products of size ", settings.size, " for ",
                          settings.duration_s, " s")};
        explanation.verdict =
            std::array{Verdict::healthy, Verdict::inconclusive, Verdict::review, Verdict::fail}.at(worst);
        explanation.word = verdict_words.at(worst);
        explanation.reason = reason_of(judgement);
        const std::string rest = evidence_.gpus.size() > most_gpus
                                     ? concat("  The worst ", most_gpus, " of ", evidence_.gpus.size(), ".\n")
                                     : "";
        const std::string gpus = table_text(gpu_rows(judgement, most_gpus), "lrrrrrrll") + rest + '\n';
        return {explanation, (evidence_.gpus.empty() ? "" : gpus) + checks_text(judgement.checks)};
    }

    [[nodiscard]] Chapter chapter(const Occasion& occasion) const override {
        return chapter_of(evidence_, judged(occasion));
    }

  private:
    void begin(const StoredFields& record) {
        name_ = record.kind();
        evidence_.is_burn_only = name_ == "burn";
        evidence_.settings = read<burn::Settings>(record);
        evidence_.hardware_remarks = record.texts("hardware_remarks");
        hints_.link_gbps = record.number("link_Gbps", 0);
        hints_.nics = record.has("nics") ? record.count("nics") : 0;
        const Words& names = record.texts("reference_names");
        const Words& texts = record.texts("references");
        for (std::size_t i = 0; i < texts.size(); ++i) {
            hints_.references.add(texts[i], i < names.size() ? names[i] : "references");
        }
    }

    burn::Burned& gpu_of(const StoredFields& record) {
        const auto found = gpus_.find(record.count("gpu"));
        if (found == gpus_.end()) {
            throw Error("no record before this line describes GPU ", record.count("gpu"));
        }
        return evidence_.gpus[found->second];
    }

    static void add_sample(std::vector<burn::Sample>& samples, const burn::Sample& sample) {
        if (sample.elapsed_s < (samples.empty() ? 0 : samples.back().elapsed_s) || sample.tflops < 0) {
            throw Error("a GPU's samples must come in the order of time, and have no negative TFLOPS");
        }
        samples.push_back(sample);
    }

    // By the limits of the run, and over those by what the user says now.
    [[nodiscard]] Judgement judged(const Occasion& occasion) const {
        Hints hints = hints_;
        const Hints& now = occasion.hints;
        hints.link_gbps = now.link_gbps > 0 ? now.link_gbps : hints.link_gbps;
        hints.nics = now.nics > 0 ? now.nics : hints.nics;
        for (std::size_t i = 0; i < now.references.added_texts.size(); ++i) {
            hints.references.add(now.references.added_texts[i], now.references.added_names[i]);
        }
        Judgement judgement{judge(evidence_, occasion.run, hints)};
        for (const Check& check : judgement.checks) {
            const Grade grade = check.finding.grade;
            judgement.worst = std::max(judgement.worst, grade);
            ++judgement.counts.at(static_cast<std::size_t>(grade));
            for (const std::string& member : check.members) {
                judgement.grades[member] = std::max(judgement.grades[member], grade);
            }
        }
        std::multimap<std::pair<int, double>, const burn::Burned*> order;
        for (const burn::Burned& burned : evidence_.gpus) {
            const int grade = static_cast<int>(judgement.grades[burned.gpu.title()]);
            order.emplace(std::pair(-grade, std::fmax(burn::summarize(burned.samples).tflops, 0)), &burned);
        }
        for (const auto& entry : order) {
            judgement.gpus.push_back(entry.second);
        }
        return judgement;
    }

    std::string name_;
    Evidence evidence_;
    Hints hints_;
    std::map<std::uint64_t, std::size_t> gpus_;
    std::map<std::pair<std::string, std::string>, std::size_t> tests_;
};

}  // namespace

std::shared_ptr<OwnRecords> make_topic() { return std::make_shared<Acceptance>(); }

std::vector<Words> gpu_rows(const Judgement& judgement, std::size_t most) {
    using burn::figure_text;
    std::vector shown(judgement.gpus.begin(),
                      judgement.gpus.begin() + std::min(std::ssize(judgement.gpus), static_cast<std::ptrdiff_t>(most)));
    std::sort(shown.begin(), shown.end());
    Table rows{{"GPU", "TFLOPS", "Droop %", "Max C", "Watts", "SM MHz", "Wrong", "Held back by", "Result"}};
    for (const burn::Burned* burned : shown) {
        const burn::Summary summary = burn::summarize(burned->samples);
        rows.push_back(
            {burned->gpu.title(), figure_text(summary.tflops, 1), figure_text(100 * summary.droop, 1),
             figure_text(summary.temperature_c), figure_text(summary.power_w), figure_text(summary.sm_clock_mhz),
             burned->samples.empty() ? "-" : concat(burned->samples.back().wrong_products),
             burn::reasons_text(summary.throttle_reasons), burn::word_of(judgement.grades.at(burned->gpu.title()))});
    }
    return rows;
}

}  // namespace fabmark::command::accept
