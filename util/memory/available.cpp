#include "util/memory/available.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

#include "util/text.hpp"

namespace fabmark {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

// The number after the word `key`, or the file's first word if there is no key.
std::optional<std::uint64_t> read_number(const std::string& path, std::string_view key = "") {
    std::ifstream file(path);
    for (std::string word; word != key && file >> word;) {
    }
    std::uint64_t number = 0;
    return file >> number ? std::optional(number) : std::nullopt;
}

struct CgroupFiles {
    const char* mount;
    const char* limit;
    const char* usage;
    const char* reclaimable;
};

constexpr CgroupFiles version_1{"/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
                                "total_inactive_file"};
constexpr CgroupFiles version_2{"/sys/fs/cgroup", "/memory.max", "/memory.current", "inactive_file"};

std::uint64_t room_in_cgroup(const std::string& root, const CgroupFiles& files, std::string group) {
    std::uint64_t room = unlimited;
    for (;; group.erase(group.rfind('/'))) {
        const std::string folder = concat(root, files.mount, group);
        const auto limit = read_number(folder + files.limit);
        // Version 1 spells "no limit" as a number near 2^63, and its statistics are slow to read.
        if (limit && *limit < unlimited / 4) {
            const std::uint64_t usage = read_number(folder + files.usage).value_or(0);
            const std::uint64_t cache = read_number(folder + "/memory.stat", files.reclaimable).value_or(0);
            room = std::min(room, *limit - std::min(*limit, usage - std::min(usage, cache)));
        }
        if (group.find('/') == std::string::npos) {
            return room;
        }
    }
}

}  // namespace

std::uint64_t available_host_bytes(const std::string& root) {
    std::uint64_t available = read_number(root + "/proc/meminfo", "MemAvailable:").value_or(unlimited / 1024) * 1024;
    std::ifstream groups(root + "/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const auto fields = split(line, ':');
        if (fields.size() >= 3 && (fields[1].empty() || fields[1] == "memory")) {
            const std::string group = line.substr(fields[0].size() + fields[1].size() + 2);
            available = std::min(available, room_in_cgroup(root, fields[1].empty() ? version_2 : version_1, group));
        }
    }
    return available;
}

}  // namespace fabmark
