#include "xccl/runtime/buffer.hpp"

#include <exception>

namespace fabmark::xccl {

DeviceBuffer::DeviceBuffer(Accelerator& gpu, const Communicator& comm, std::uint64_t bytes, bool from_nccl)
    : comm_(comm), bytes_(bytes), from_nccl_(from_nccl), start_{&gpu.memory(Place::device)} {
    gpu.make_current();
    if (!from_nccl) {
        start_.data = start_.memory->allocate(bytes);
    } else if (ncclMemAlloc(reinterpret_cast<void**>(&start_.data), bytes) != ncclSuccess) {
        throw Error("ncclMemAlloc cannot allocate ", bytes, " bytes (", printable(last_error()),
                    "); lower the largest message size");
    }
}

DeviceBuffer::~DeviceBuffer() {
    // A communicator that ends releases what is still registered.
    if (comm_.handle() != nullptr && std::uncaught_exceptions() == 0) {
        if (window_ != nullptr) {
            ncclCommWindowDeregister(comm_.handle(), window_);
        }
        if (registration_ != nullptr) {
            ncclCommDeregister(comm_.handle(), registration_);
        }
    }
    if (from_nccl_) {
        ncclMemFree(start_.data);
    } else {
        start_.memory->release({start_.data, bytes_});
    }
}

void DeviceBuffer::register_locally() {
    FABMARK_NCCL(ncclCommRegister, comm_.handle(), start_.data, bytes_, &registration_);
}

void DeviceBuffer::register_as_window() {
    FABMARK_NCCL(ncclCommWindowRegister, comm_.handle(), start_.data, bytes_, &window_, NCCL_WIN_COLL_SYMMETRIC);
}

}  // namespace fabmark::xccl
