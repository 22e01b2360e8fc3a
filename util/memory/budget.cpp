#include "util/memory/budget.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "util/error.hpp"
#include "util/memory/available.hpp"

namespace fabmark {
namespace {

struct Pool {
    // A double cannot overflow, and is exact far beyond any memory.
    double needed_bytes = 0;
    std::uint64_t free_bytes = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t ranks = 0;

    void claim(double bytes, std::uint64_t seen_free_bytes) {
        needed_bytes += bytes;
        free_bytes = std::min(free_bytes, seen_free_bytes);
        ++ranks;
    }
};

}  // namespace

void Demand::add(Place place, std::uint64_t bytes) {
    if (place == Place::host) {
        host_bytes += bytes;
    } else {
        (is_managed(place) ? managed_bytes : device_bytes) += bytes;
    }
}

std::string find_shortage(const std::vector<Claim>& claims) {
    std::map<std::string, Pool> pools;
    for (const Claim& claim : claims) {
        const auto host_bytes = static_cast<double>(claim.demand.host_bytes);
        const auto device_bytes = static_cast<double>(claim.demand.device_bytes);
        const auto managed_bytes = static_cast<double>(claim.demand.managed_bytes);
        pools["host memory on " + printable(claim.host)].claim(
            host_bytes + managed_bytes + (claim.gpu_shares_host_memory ? device_bytes : 0), claim.free_host_bytes);
        if (!claim.gpu_uuid.empty() && !claim.gpu_shares_host_memory) {
            pools[concat("memory of ", claim.gpu_uuid, " on ", printable(claim.host))].claim(
                device_bytes + managed_bytes, claim.free_device_bytes);
        }
    }
    for (const auto& [name, pool] : pools) {
        if (pool.needed_bytes > static_cast<double>(pool.free_bytes)) {
            return concat("not enough ", name, ": ", fixed(pool.needed_bytes, 0), " bytes are needed by ",
                          counted(pool.ranks, "rank"), ", and ", pool.free_bytes,
                          " are free; lower the largest message size");
        }
    }
    return "";
}

void require_memory(Team& team, const Demand& demand, Accelerator* gpu) {
    const DeviceInfo device = gpu == nullptr ? DeviceInfo{} : gpu->info();
    const std::string own =
        concat(demand.host_bytes, ' ', demand.device_bytes, ' ', demand.managed_bytes, ' ', available_host_bytes(), ' ',
               gpu == nullptr ? 0 : gpu->free_bytes(), ' ', device.shares_host_memory, ' ', device.uuid);
    std::vector<Claim> claims;
    for (const std::string& text : team.gather(own)) {
        Claim claim;
        claim.host = team.hosts()[claims.size()];
        std::istringstream(text) >> claim.demand.host_bytes >> claim.demand.device_bytes >>
            claim.demand.managed_bytes >> claim.free_host_bytes >> claim.free_device_bytes >>
            claim.gpu_shares_host_memory >> claim.gpu_uuid;
        claims.push_back(claim);
    }
    if (const std::string shortage = find_shortage(claims); !shortage.empty()) {
        throw Error::on_all_ranks(shortage);
    }
}

}  // namespace fabmark
