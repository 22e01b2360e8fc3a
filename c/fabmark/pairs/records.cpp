#include "c/fabmark/pairs/records.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/limits.hpp"

namespace fabmark::command::pairs {
namespace {

template <class Value, class Items, class Getter>
std::vector<Value> column(const Items& items, Getter getter) {
    std::vector<Value> values;
    for (const auto& item : items) {
        values.emplace_back(std::invoke(getter, item));
    }
    return values;
}

void require(bool holds, const char* what) {
    if (!holds) {
        throw Error(what);
    }
}

template <class... Lists>
void require_one_length(const Lists&... lists) {
    require(std::min({lists.size()...}) == std::max({lists.size()...}), "the lists of this record differ in length");
}

Plan read_plan(const StoredFields& record) {
    const auto* const between = std::find(between_words.begin(), between_words.end(), record.text("between"));
    require(between != between_words.end(), "between must be nodes, ranks or gpus");
    Plan plan{.between = static_cast<Between>(between - between_words.begin()),
              .uses_nccl = record.text("library") == "nccl",
              .is_on_device = record.text("buffers") == "device",
              .is_checked = record.flag("checked"),
              .message_bytes = record.count("bytes"),
              .partners = record.count("partners"),
              .rounds = record.count("rounds"),
              .tolerance = record.number("tolerance"),
              .link_gbps = record.number("link_Gbps")};
    require(plan.tolerance > 0 && plan.tolerance < 1 && plan.link_gbps >= 0,
            "the tolerance or the link is out of range");
    const Words& hosts = record.texts("hosts");
    const Words& nics = record.texts("nics");
    const Words& gpus = record.texts("gpus");
    const Words& numa = record.texts("numa");
    const auto ranks = record.counts("members");
    const auto rails = record.counts("rails");
    const auto rates = record.numbers("Gbps");
    require_one_length(hosts, nics, gpus, numa, ranks, rails, rates);
    require(hosts.size() > 1 && hosts.size() <= limits::paired_ranks, "the hosts are too few or too many");
    for (std::size_t i = 0; i < hosts.size(); ++i) {
        require(ranks[i] < limits::ranks && rails[i] < limits::paired_ranks && rates[i] >= 0,
                "a rank, a rail or a rate is out of range");
        plan.ends.push_back({hosts[i], static_cast<std::uint32_t>(ranks[i]), static_cast<std::uint32_t>(rails[i]),
                             nics[i], gpus[i], numa[i], rates[i]});
    }
    return plan;
}

std::vector<Test> read_round(const StoredFields& record, std::size_t ends) {
    const auto first = record.counts("first");
    const auto second = record.counts("second");
    const auto latency = record.numbers("latency_us");
    const auto forward = record.numbers("forward_MBps");
    const auto backward = record.numbers("backward_MBps");
    require_one_length(first, second, latency, forward, backward);
    std::vector<Test> tests;
    for (std::size_t i = 0; i < first.size(); ++i) {
        require(first[i] < second[i] && second[i] < ends, "a pair must be two indices into the hosts, the lower first");
        tests.push_back({{first[i], second[i]},
                         static_cast<float>(latency[i]),
                         static_cast<float>(forward[i]),
                         static_cast<float>(backward[i])});
    }
    for (const auto& [name, fault] : {std::pair("dead", Fault::dead), {"wrong", Fault::wrong_data}}) {
        for (const std::uint64_t index : record.counts(name)) {
            require(index < tests.size(), "dead and wrong must be indices into the pairs");
            tests[index].fault = fault;
        }
    }
    for (const Test& test : tests) {
        require(test.fault != Fault::none || std::min({test.latency_us, test.forward_mbps, test.backward_mbps}) > 0,
                "the figures of a pair must be above 0");
    }
    return tests;
}

}  // namespace

void write_plan(const Write& write, const Plan& plan) {
    write("pairs", {{"between", between_words.at(static_cast<std::size_t>(plan.between))},
                    {"library", plan.uses_nccl ? "nccl" : "mpi"},
                    {"buffers", plan.is_on_device ? "device" : "host"},
                    {"checked", plan.is_checked},
                    {"bytes", plan.message_bytes},
                    {"partners", plan.partners},
                    {"rounds", plan.rounds},
                    {"tolerance", plan.tolerance},
                    {"link_Gbps", plan.link_gbps},
                    {"hosts", column<std::string>(plan.ends, &End::host)},
                    {"members", column<std::uint64_t>(plan.ends, &End::rank)},
                    {"rails", column<std::uint64_t>(plan.ends, &End::rail)},
                    {"nics", column<std::string>(plan.ends, &End::nic)},
                    {"Gbps", column<double>(plan.ends, &End::gbps)},
                    {"gpus", column<std::string>(plan.ends, &End::gpu)},
                    {"numa", column<std::string>(plan.ends, &End::numa)}});
}

void write_round(const Write& write, const std::vector<Test>& tests, bool is_retest, const std::string& wrong_data) {
    OwnFields fields{{"retest", is_retest},
                     {"first", column<std::uint64_t>(tests, [](const Test& test) { return test.pair.first; })},
                     {"second", column<std::uint64_t>(tests, [](const Test& test) { return test.pair.second; })},
                     {"latency_us", column<double>(tests, &Test::latency_us)},
                     {"forward_MBps", column<double>(tests, &Test::forward_mbps)},
                     {"backward_MBps", column<double>(tests, &Test::backward_mbps)}};
    for (const auto& [name, fault] : {std::pair("dead", Fault::dead), {"wrong", Fault::wrong_data}}) {
        std::vector<std::uint64_t> indices;
        for (std::size_t i = 0; i < tests.size(); ++i) {
            if (tests[i].fault == fault) {
                indices.push_back(i);
            }
        }
        if (!indices.empty()) {
            fields.emplace_back(name, indices);
        }
    }
    if (!wrong_data.empty()) {
        fields.emplace_back("message", wrong_data);
    }
    write("pairs_round", fields);
}

void write_diagnosis(const Write& write, const Diagnosis& diagnosis, const Plan& plan) {
    for (const Finding& finding : diagnosis.findings) {
        Words hosts = column<std::string>(finding.ends, [&](std::uint32_t end) { return plan.ends[end].host; });
        hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
        write("pairs_finding", {{"kind", finding.kind},
                                {"verdict", word_of(finding.verdict)},
                                {"hosts", hosts},
                                {"subject", finding.subject},
                                {"text", finding.text}});
    }
    write("pairs_verdict",
          {{"verdict", word_of(diagnosis.verdict)}, {"reason", diagnosis.reason}, {"exclude", diagnosis.excluded}});
}

std::uint64_t read_record(const StoredFields& record, Log& log) {
    const std::string kind = record.kind();
    if (kind == "pairs") {
        log = {read_plan(record)};
        return log.plan.ends.size();
    }
    require(!log.plan.ends.empty(), "no pairs record comes before this line, so its hosts are unknown");
    log.is_complete = log.is_complete || (kind == "pairs_verdict" && log.survey_rounds >= log.plan.rounds);
    if (kind != "pairs_round") {
        return 0;
    }
    const std::vector<Test> tests = read_round(record, log.plan.ends.size());
    log.add(tests, record.flag("retest"));
    log.wrong_data = log.wrong_data.empty() ? record.text("message", "") : log.wrong_data;
    return tests.size();
}

}  // namespace fabmark::command::pairs
