#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

// What NCCL's log says, above all of the path between GPUs, which it tells nowhere else.
namespace fabmark {

constexpr const char* peer_to_peer = "NVLink or P2P";

// The transport that one line of the log reports a connection over, in plain words. Empty for any other line.
std::string transport_in(std::string_view log_line);

// "NVLink or P2P + sockets", or "unknown" if there are none.
std::string path_text(const std::set<std::string>& transports);

// The transports of both paths. An empty path adds none.
std::string joint_path(std::string_view one, std::string_view other);

// 22809 is "2.28.9".
std::string nccl_version_text(std::uint64_t code);

// What the user has set NCCL_DEBUG to.
class NcclDebugLevel {
  public:
    explicit NcclDebugLevel(std::string_view level);

    [[nodiscard]] bool shows_info() const;
    [[nodiscard]] bool shows_warnings() const;

    // What NCCL would have printed at this level of a line that it printed at INFO or above. No line ends in either.
    [[nodiscard]] std::string_view wanted_part(std::string_view log_line) const;

  private:
    std::string level_;
};

// Whether a value of NCCL_DEBUG_SUBSYS lets every connection be logged. Empty stands for NCCL's default.
bool logs_all_connections(std::string_view subsystems);

// Expands %h, %p and %% in a value of NCCL_DEBUG_FILE.
std::string nccl_log_path(std::string_view pattern, const std::string& host, int pid);

}  // namespace fabmark
