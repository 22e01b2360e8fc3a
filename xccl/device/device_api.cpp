#include "xccl/device/device_api.hpp"

#include <exception>

namespace fabmark::xccl {

void require_matching_library(const kernels::Choice& choice) {
    const bool is_portable = has(features::portable_kernels) && !choice.uses_network();
    if (is_portable ? library_version() < header_version : library_version() != header_version) {
        throw Error("the kernels of -D were built with NCCL ", version_text(header_version),
                    ", and cannot run with the ", version_text(library_version()),
                    " that is loaded; rebuild Fabmark with that one");
    }
}

DeviceApi::DeviceApi(const Communicator& comm, const kernels::Choice& choice, const DeviceBuffer& first,
                     const DeviceBuffer& second)
    : comm_(comm), choice_(choice), buffers_{&first, &second} {
    check_nccl(kernels::create(comm.handle(), choice, &device_comm_), "ncclDevCommCreate");
}

DeviceApi::~DeviceApi() {
    if (comm_.handle() != nullptr && std::uncaught_exceptions() == 0) {
        kernels::destroy(comm_.handle(), *device_comm_);
    }
}

void DeviceApi::require_reach(int ranks) const {
    if (const int near = kernels::load_store_ranks(*device_comm_); near != ranks && !choice_.uses_network()) {
        throw Error("this kernel needs NVLink or P2P between all ", ranks, " ranks, and reaches only ", near);
    }
}

kernels::Spot DeviceApi::spot_of(const std::byte* address) const {
    const auto offset_in = [&](const DeviceBuffer* buffer) {
        return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(buffer->start().data);
    };
    const DeviceBuffer* buffer = buffers_[offset_in(buffers_[0]) < buffers_[0]->bytes() ? 0 : 1];
    return {buffer->window(), offset_in(buffer)};
}

void DeviceApi::sum_to_all(const Operands& o) {
    const DeviceApi& api = *o.device_api;
    FABMARK_CUDA(cudaSetDevice, o.device);
    FABMARK_CUDA(kernels::sum_to_all, *api.device_comm_, api.spot_of(o.send), api.spot_of(o.recv), o.count, o.data_type,
                 o.stream);
}

void DeviceApi::all_to_all(const Operands& o) {
    const DeviceApi& api = *o.device_api;
    FABMARK_CUDA(cudaSetDevice, o.device);
    FABMARK_CUDA(kernels::all_to_all, *api.device_comm_, api.spot_of(o.send), api.spot_of(o.recv), o.count,
                 o.element_bytes, o.stream);
}

}  // namespace fabmark::xccl
