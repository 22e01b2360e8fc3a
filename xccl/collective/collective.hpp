#pragma once

#include <cstddef>
#include <cstdint>

#include "util/pattern/pattern.hpp"
#include "xccl/runtime/api.hpp"

namespace fabmark::xccl {

// Every argument that some collective takes.
struct Operands {
    const std::byte* send;
    std::byte* recv;
    std::size_t count;       // of one block, or of the whole input of a reduction
    std::size_t recv_count;  // of all that this rank receives
    std::size_t element_bytes;
    ncclDataType_t type;
    ncclRedOp_t op;
    int root;
    int ranks;
    ncclComm_t comm;
    cudaStream_t stream;
};

// Each collective is a type with its pattern, and an enqueue() that the timed loops inline.

struct AllGather {
    static constexpr const Pattern& pattern = patterns::gather_to_all;
    static void enqueue(const Operands& o) {
        FABMARK_NCCL(ncclAllGather, o.send, o.recv, o.count, o.type, o.comm, o.stream);
    }
};

struct AllReduce {
    static constexpr const Pattern& pattern = patterns::reduce_to_all;
    static void enqueue(const Operands& o) {
        FABMARK_NCCL(ncclAllReduce, o.send, o.recv, o.count, o.type, o.op, o.comm, o.stream);
    }
};

struct GroupedAllToAll {
    static constexpr const Pattern& pattern = patterns::all_to_all;
    static void enqueue(const Operands& o) {
        check_nccl(ncclGroupStart(), "ncclGroupStart");
        for (int peer = 0; peer < o.ranks; ++peer) {
            const std::size_t offset = static_cast<std::size_t>(peer) * o.count * o.element_bytes;
            FABMARK_NCCL(ncclSend, o.send + offset, o.count, o.type, peer, o.comm, o.stream);
            FABMARK_NCCL(ncclRecv, o.recv + offset, o.count, o.type, peer, o.comm, o.stream);
        }
        check_nccl(ncclGroupEnd(), "ncclGroupEnd");
    }
};

struct Broadcast {
    static constexpr const Pattern& pattern = patterns::broadcast;
    static void enqueue(const Operands& o) {
        FABMARK_NCCL(ncclBroadcast, o.send, o.recv, o.count, o.type, o.root, o.comm, o.stream);
    }
};

struct Reduce {
    static constexpr const Pattern& pattern = patterns::reduce;
    static void enqueue(const Operands& o) {
        FABMARK_NCCL(ncclReduce, o.send, o.recv, o.count, o.type, o.op, o.root, o.comm, o.stream);
    }
};

struct ReduceScatter {
    static constexpr const Pattern& pattern = patterns::reduce_and_scatter_evenly;
    static void enqueue(const Operands& o) {
        FABMARK_NCCL(ncclReduceScatter, o.send, o.recv, o.recv_count, o.type, o.op, o.comm, o.stream);
    }
};

}  // namespace fabmark::xccl
