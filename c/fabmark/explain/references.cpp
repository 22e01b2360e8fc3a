#include "c/fabmark/explain/references.hpp"

#include <algorithm>

#include "c/fabmark/common/embedded.hpp"
#include "util/limits.hpp"
#include "util/options/toml_file.hpp"

namespace fabmark::command {
namespace {

double rate_of(const TomlValue& value) { return value.number(0.001, 1e9); }

std::string plain_model(const std::string& gpu) { return gpu.starts_with("NVIDIA ") ? gpu.substr(7) : gpu; }

LinkReference read_link(const TomlValue& entry) {
    entry.require_keys_among({"Gbps", "healthy_GBps", "source"});
    const auto range = entry.at("healthy_GBps").each();
    return {rate_of(entry.at("Gbps")), rate_of(range.front()), rate_of(range.back()),
            printable(entry.at("source").text())};
}

AllReduceReference read_all_reduce(const TomlValue& entry) {
    entry.require_keys_among({"gpu", "ranks", "nodes", "bytes", "busbw_GBps", "without_nvls_GBps", "source"});
    const TomlValue* without_nvls = entry.find("without_nvls_GBps");
    AllReduceReference reference{{},
                                 entry.at("ranks").count(2, limits::ranks),
                                 entry.at("nodes").count(1, limits::ranks),
                                 entry.at("bytes").count(1, limits::message_bytes),
                                 rate_of(entry.at("busbw_GBps")),
                                 without_nvls == nullptr ? 0 : rate_of(*without_nvls),
                                 printable(entry.at("source").text())};
    for (const TomlValue& gpu : entry.at("gpu").each()) {
        reference.gpus.push_back(plain_model(gpu.text()));
    }
    return reference;
}

}  // namespace

References::References() { add(embedded::references_toml, "references.toml"); }

void References::add(const std::string& toml_text, const std::string& name) {
    const TomlValue file = parse_toml(toml_text, name);
    file.require_keys_among({"limits", "link", "all_reduce"});
    for (const TomlValue& section : file.fields()) {
        for (const TomlValue& entry : section.each()) {
            if (section.key == "link") {
                links_.insert(links_.begin(), read_link(entry));
            } else if (section.key == "all_reduce") {
                all_reduces_.insert(all_reduces_.begin(), read_all_reduce(entry));
            } else {
                entry.require_keys_among({"healthy_share_of_link", "healthy_share_of_reference", "failing_share"});
                for (const TomlValue& limit : entry.fields()) {
                    (limit.key == "failing_share"
                         ? failing_share
                         : (limit.key.ends_with("link") ? healthy_share_of_link : healthy_share_of_reference)) =
                        limit.number(0, 1);
                }
            }
        }
    }
}

const LinkReference* References::find_link(double gbps) const {
    const auto found =
        std::find_if(links_.begin(), links_.end(), [&](const LinkReference& link) { return link.gbps == gbps; });
    return found == links_.end() ? nullptr : &*found;
}

const AllReduceReference* References::find_all_reduce(const std::string& gpu, std::uint64_t ranks,
                                                      std::uint64_t nodes) const {
    const auto found = std::find_if(all_reduces_.begin(), all_reduces_.end(), [&](const AllReduceReference& entry) {
        return entry.ranks == ranks && entry.nodes == nodes &&
               std::count(entry.gpus.begin(), entry.gpus.end(), plain_model(gpu)) > 0;
    });
    return found == all_reduces_.end() ? nullptr : &*found;
}

}  // namespace fabmark::command
