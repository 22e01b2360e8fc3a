#include "util/topology/nccl_path.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace fabmark {
namespace {

constexpr std::string_view info_mark = " NCCL INFO ";

// `parts` is as in NET, IB, 0, GDRDMA.
std::string network_transport(const std::vector<std::string>& parts) {
    const std::string name = printable(parts[1]);
    if (name == "Socket") {
        return "sockets";
    }
    const bool is_direct =
        std::any_of(parts.begin() + 2, parts.end(), [](const std::string& part) { return part.starts_with("GDRDMA"); });
    if (is_direct) {
        return concat("RDMA with GPUDirect (", name, ')');
    }
    // Other plugins, such as libfabric's, run over RDMA and TCP alike.
    const bool is_verbs = name.starts_with("IB") || parts[0] == "COLLNET";
    return concat(is_verbs ? "RDMA" : "a network plugin", " without GPUDirect (", name, ')');
}

}  // namespace

std::string transport_in(std::string_view log_line) {
    constexpr std::string_view via_mark = " via ";
    const std::size_t info = log_line.find(info_mark);
    if (info == std::string_view::npos) {
        return "";
    }
    const std::string_view message = log_line.substr(info + info_mark.size());
    // Reductions in the NVLink switch make no connection between two ranks.
    if (message.starts_with("NVLS comm ")) {
        return peer_to_peer;
    }
    const std::size_t via = message.find(via_mark);
    if (via == std::string_view::npos ||
        !(message.starts_with("Channel ") || message.starts_with("Ring ") || message.starts_with("CollNet "))) {
        return "";
    }
    const auto parts = split(trim(message.substr(via + via_mark.size())), '/');
    if (parts[0] == "P2P") {
        return peer_to_peer;
    }
    if (parts[0] == "SHM" || parts[0] == "direct shared memory") {
        return "shared memory";
    }
    return parts.size() > 2 && (parts[0] == "NET" || parts[0] == "COLLNET") ? network_transport(parts) : "";
}

// Before 2.9 the code had a digit less.
std::string nccl_version_text(std::uint64_t code) {
    const std::uint64_t major = code < 10000 ? 1000 : 10000;
    return concat(code / major, '.', code % major / 100, '.', code % 100);
}

std::string path_text(const std::set<std::string>& transports) {
    return transports.empty() ? "unknown" : join(transports, " + ");
}

std::string joint_path(std::string_view one, std::string_view other) {
    constexpr std::size_t most_transports = 16;
    std::set<std::string> transports;
    for (const std::string& part : split(concat(one, '+', other), '+')) {
        if (!trim(part).empty() && trim(part) != path_text({}) && transports.size() < most_transports) {
            transports.emplace(trim(part));
        }
    }
    return path_text(transports);
}

NcclDebugLevel::NcclDebugLevel(std::string_view level) : level_(upper(level)) {}

bool NcclDebugLevel::shows_info() const { return level_ == "INFO" || level_ == "ABORT" || level_ == "TRACE"; }
bool NcclDebugLevel::shows_warnings() const { return level_ == "WARN" || shows_info(); }

std::string_view NcclDebugLevel::wanted_part(std::string_view log_line) const {
    if (shows_info()) {
        return log_line;
    }
    if (contains(log_line, " NCCL WARN ")) {
        return shows_warnings() ? log_line : "";
    }
    const std::size_t version = log_line.find("NCCL version ");
    return version != std::string_view::npos && (level_ == "VERSION" || shows_warnings()) ? log_line.substr(version)
                                                                                          : "";
}

bool logs_all_connections(std::string_view subsystems) {
    const bool inverted = subsystems.starts_with('^');
    const auto names = split(upper(subsystems.substr(inverted ? 1 : 0)), ',');
    const bool names_init =
        std::any_of(names.begin(), names.end(), [](const std::string& n) { return n == "INIT" || n == "ALL"; });
    return subsystems.empty() || names_init != inverted;
}

std::string nccl_log_path(std::string_view pattern, const std::string& host, int pid) {
    std::string path;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        const std::string_view code = pattern.substr(i, 2);
        if (code == "%h" || code == "%p" || code == "%%") {
            path += code == "%h" ? host : code == "%p" ? std::to_string(pid) : "%";
            ++i;
        } else {
            path += pattern[i];
        }
    }
    return path;
}

}  // namespace fabmark
