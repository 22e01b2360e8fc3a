#pragma once

#include <cstddef>
#include <cstdint>

#include "util/pattern/pattern.hpp"
#include "xccl/runtime/api.hpp"

namespace fabmark::xccl {

class DeviceApi;

// Every argument that some collective takes.
struct Operands {
    const std::byte* send;
    std::byte* recv;
    std::size_t count;  // of one block, or of the whole input of a reduction to one or all
    std::size_t element_bytes;
    ncclDataType_t type;
    ncclRedOp_t op;
    int root;
    const Layout* layout;
    ncclComm_t comm;
    cudaStream_t stream;

    // Only for the collectives that are not one call to NCCL.
    DataType data_type{};
    int rank = 0;
    int step = 0;
    int device = 0;
    const DeviceApi* device_api = nullptr;
};

// Each collective is a function that queues it, which the timed loops can inline.
using Enqueue = void (*)(const Operands&);

inline void all_gather(const Operands& o) {
    FABMARK_NCCL(ncclAllGather, o.send, o.recv, o.count, o.type, o.comm, o.stream);
}

inline void all_reduce(const Operands& o) {
    FABMARK_NCCL(ncclAllReduce, o.send, o.recv, o.count, o.type, o.op, o.comm, o.stream);
}

inline void all_to_all(const Operands& o) {
    FABMARK_NCCL(ncclAlltoAll, o.send, o.recv, o.count, o.type, o.comm, o.stream);
}

inline void broadcast(const Operands& o) {
    FABMARK_NCCL(ncclBroadcast, o.send, o.recv, o.count, o.type, o.root, o.comm, o.stream);
}

inline void gather(const Operands& o) {
    FABMARK_NCCL(ncclGather, o.send, o.recv, o.count, o.type, o.root, o.comm, o.stream);
}

inline void reduce(const Operands& o) {
    FABMARK_NCCL(ncclReduce, o.send, o.recv, o.count, o.type, o.op, o.root, o.comm, o.stream);
}

inline void reduce_scatter(const Operands& o) {
    FABMARK_NCCL(ncclReduceScatter, o.send, o.recv, o.layout->recv_count(), o.type, o.op, o.comm, o.stream);
}

inline void scatter(const Operands& o) {
    FABMARK_NCCL(ncclScatter, o.send, o.recv, o.count, o.type, o.root, o.comm, o.stream);
}

// Every block of the layout as a send or a receive, in one group. A sent block's id is its destination, unless all
// go `to_root`.
template <bool to_root = false>
void exchange(const Operands& o) {
    in_group([&] {
        for (const Block& block : o.layout->send) {
            FABMARK_NCCL(ncclSend, o.send + block.offset * o.element_bytes, block.count, o.type,
                         to_root ? o.root : static_cast<int>(block.id), o.comm, o.stream);
        }
        for (const Block& block : o.layout->recv) {
            FABMARK_NCCL(ncclRecv, o.recv + block.offset * o.element_bytes, block.count, o.type, block.source, o.comm,
                         o.stream);
        }
    });
}

// One step of an all-gather by recursive doubling. Each sends what the one before received, so no group may hold two.
inline void hypercube_step(const Operands& o) {
    const std::size_t block_bytes = o.count * o.element_bytes;
    const int blocks = 1 << o.step;
    const auto run_of = [&](int rank) { return o.recv + static_cast<std::size_t>(rank & -blocks) * block_bytes; };
    if (o.step == 0 && o.send != run_of(o.rank)) {
        FABMARK_CUDA(cudaSetDevice, o.device);
        FABMARK_CUDA(cudaMemcpyAsync, run_of(o.rank), o.send, block_bytes, cudaMemcpyDeviceToDevice, o.stream);
    }
    if (const int partner = o.rank ^ blocks; partner < std::ssize(o.layout->recv)) {
        in_group([&] {
            FABMARK_NCCL(ncclSend, run_of(o.rank), o.count << o.step, o.type, partner, o.comm, o.stream);
            FABMARK_NCCL(ncclRecv, run_of(partner), o.count << o.step, o.type, partner, o.comm, o.stream);
        });
    }
}

}  // namespace fabmark::xccl
