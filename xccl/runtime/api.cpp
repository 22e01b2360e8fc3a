#include "xccl/runtime/api.hpp"

#include <array>

#include "util/topology/nccl_path.hpp"
#include "xccl/runtime/communicator.hpp"

namespace fabmark::xccl {

void finish_call(ncclResult_t status, const char* call) {
    if (status == ncclInProgress) {
        return group_depth == 0 ? Communicator::settle_all() : void();
    }
    const std::string detail = last_error();
    const std::string message =
        concat(call, " failed: ", ncclGetErrorString(status), detail.empty() ? "" : " / ", printable(detail));
    close_groups();
    Communicator::abort_all(message);
    throw NcclError(message);
}

std::string last_error() { return std::string(trim(ncclGetLastError(nullptr))); }

int library_version() {
    int version = 0;
    FABMARK_NCCL(ncclGetVersion, &version);
    return version;
}

std::string version_text(int version) { return nccl_version_text(static_cast<std::uint64_t>(version)); }

std::map<std::string, std::string> library_versions() {
    return {{lower(FABMARK_XCCL), version_text(library_version())}};
}

std::string lack_of(const Feature& feature) {
    const auto needs = [&] {
        return concat(feature.name, " needs " FABMARK_XCCL " ", version_text(feature.version), " or later");
    };
    if (FABMARK_IS_RCCL && !feature.works_with_rccl) {
        return concat(feature.name, " needs NCCL, and Fabmark was built with RCCL");
    }
    if (header_version < feature.version) {
        return concat(needs(), ", and Fabmark was built with ", version_text(header_version));
    }
    if (library_version() < feature.version) {
        return concat(needs(), ", and the library that is loaded is ", version_text(library_version()));
    }
    return "";
}

bool has(const Feature& feature) { return lack_of(feature).empty(); }

void require(const Feature& feature) {
    if (!has(feature)) {
        throw Error(lack_of(feature));
    }
}

ncclDataType_t nccl_type(DataType type) {
    // In the order of DataType.
    constexpr std::array types{ncclInt8,    ncclUint8,   ncclInt32,   ncclUint32,   ncclInt64,      ncclUint64,
                               ncclFloat16, ncclFloat32, ncclFloat64, ncclBfloat16, ncclFloat8e4m3, ncclFloat8e5m2};
    return types.at(static_cast<std::size_t>(type));
}

}  // namespace fabmark::xccl
