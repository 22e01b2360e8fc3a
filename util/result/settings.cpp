#include "util/result/settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "util/text.hpp"

namespace fabmark {
namespace {

constexpr std::array tuning_prefixes{
    "NCCL_", "RCCL_", "UCX_",           "UCC_",        "FI_",     "OMPI_MCA_",      "MPIR_CVAR_", "MPICH_",
    "MV2_",  "MVP_",  "I_MPI_",         "HCOLL_",      "SHARP_",  "CUDA_",          "HIP_",       "HSA_",
    "ROCR_", "ZE_",   "ONEAPI_DEVICE_", "ACC_DEVICE_", "MALLOC_", "GLIBC_TUNABLES", "FABMARK_"};

constexpr std::array secret_parts{"TOKEN",  "SECRET",  "PASS",    "KEY", "CRED", "AUTH",
                                  "COOKIE", "PRIVATE", "LICENSE", "URL", "URI"};

// What launchers set anew for each job and rank. It includes Open MPI's key for the job's transports.
constexpr std::array wiring_parts{
    "OMPI_MCA_ORTE_",         "OMPI_MCA_ESS", "OMPI_MCA_PMIX",       "OMPI_MCA_INITIAL_WDIR",
    "OMPI_MCA_SHMEM_RUNTIME", "_COMM_WORLD_", "_INTERFACE_HOSTNAME", "NCCL_COMM_ID"};

std::map<std::string, std::optional<std::string>> users_values;

}  // namespace

bool is_recorded_setting(std::string_view name) {
    const std::string capitals = upper(name);
    const auto is_part = [&](const char* part) { return contains(capitals, part); };
    // An InfiniBand partition key is a routing choice.
    const bool is_secret =
        !name.ends_with("_IB_PKEY") && std::any_of(secret_parts.begin(), secret_parts.end(), is_part);
    return std::any_of(tuning_prefixes.begin(), tuning_prefixes.end(),
                       [&](const char* prefix) { return name.starts_with(prefix); }) &&
           !is_secret && std::none_of(wiring_parts.begin(), wiring_parts.end(), is_part);
}

std::map<std::string, std::string> recorded_settings() {
    std::map<std::string, std::string> settings;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const std::size_t equals = text.find('=');
        if (equals != std::string_view::npos && is_recorded_setting(text.substr(0, equals))) {
            settings.emplace(text.substr(0, equals), text.substr(equals + 1));
        }
    }
    for (const auto& [name, value] : users_values) {
        if (settings.erase(name) != 0 && value) {
            settings.emplace(name, *value);
        }
    }
    return settings;
}

void set_unrecorded_variable(const std::string& name, const std::string& value) {
    const char* before = std::getenv(name.c_str());
    users_values.emplace(name, before == nullptr ? std::nullopt : std::optional<std::string>(before));
    setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace fabmark
