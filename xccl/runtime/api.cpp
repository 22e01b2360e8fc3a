#include "xccl/runtime/api.hpp"

namespace fabmark::xccl {

void check_nccl(ncclResult_t status, const char* call) {
    if (status != ncclSuccess && status != ncclInProgress) {
        const std::string detail(trim(ncclGetLastError(nullptr)));
        throw Error(call, " failed: ", ncclGetErrorString(status), detail.empty() ? "" : " / ", printable(detail));
    }
}

ncclDataType_t nccl_type(DataType type) {
    switch (type) {
        case DataType::int8:
            return ncclInt8;
        case DataType::uint8:
            return ncclUint8;
        case DataType::int32:
            return ncclInt32;
        case DataType::uint32:
            return ncclUint32;
        case DataType::int64:
            return ncclInt64;
        case DataType::uint64:
            return ncclUint64;
        case DataType::float16:
            return ncclFloat16;
        case DataType::float32:
            return ncclFloat32;
        case DataType::float64:
            return ncclFloat64;
        case DataType::bfloat16:
            return ncclBfloat16;
        default:
#if FABMARK_NCCL_HAS_FLOAT8
            return type == DataType::float8_e4m3 ? ncclFloat8e4m3 : ncclFloat8e5m2;
#else
            throw Error("8-bit floats need NCCL 2.24 or later");
#endif
    }
}

std::string nccl_version() {
    int code = 0;
    FABMARK_NCCL(ncclGetVersion, &code);
    return concat(code / 10000, '.', code / 100 % 100, '.', code % 100);
}

}  // namespace fabmark::xccl
