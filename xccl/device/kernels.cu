#include "xccl/device/kernels.hpp"

// NCCL's device headers need Volta. The code for an older GPU is left empty, so that one binary can serve both.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
#if FABMARK_NCCL_HAS_DEVICE_API

#include <nccl_device.h>

#include <type_traits>

namespace fabmark::xccl::kernels {

struct DeviceComm {
    ncclDevComm handle;
    Choice choice;
};

namespace {

constexpr unsigned block_threads = 512;
constexpr std::size_t vector_bytes = 16;
constexpr auto ordered = cuda::memory_order_acq_rel;

template <class Number, int count>
struct alignas(sizeof(Number) * count) Pack {
    Number items[count];
};

template <class Number>
__device__ Number plus(Number a, Number b) {
    if constexpr (sizeof(Number) == 2) {
        return static_cast<Number>(static_cast<float>(a) + static_cast<float>(b));
    } else {
        return static_cast<Number>(a + b);
    }
}

template <class Item>
__device__ Item* at_peer(Spot spot, int peer) {
    return static_cast<Item*>(ncclGetLsaPointer(spot.window, spot.offset, peer));
}

// Each item is read from every rank and written to every rank by one thread of one rank, so it may be in place.
template <class Number, int count>
__device__ void sum_by_loads(const ncclDevComm& comm, Spot send, Spot recv, std::size_t item) {
    using Item = Pack<Number, count>;
    const auto peer_at = [&](int step) { return (comm.lsaRank + step) % comm.lsaSize; };
    Item sum = at_peer<Item>(send, comm.lsaRank)[item];
#pragma unroll 4
    for (int step = 1; step < comm.lsaSize; ++step) {
        const Item term = at_peer<Item>(send, peer_at(step))[item];
#pragma unroll
        for (int i = 0; i < count; ++i) {
            sum.items[i] = plus(sum.items[i], term.items[i]);
        }
    }
    for (int step = 0; step < comm.lsaSize; ++step) {
        at_peer<Item>(recv, peer_at(step))[item] = sum;
    }
}

// The NVLink switch adds on the load, and copies on the store.
template <class Number, int count>
__device__ void sum_in_switch(const ncclDevComm& comm, Spot send, Spot recv, std::size_t item) {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
    const auto address_of = [&](Spot spot) {
        return __cvta_generic_to_global(ncclGetLsaMultimemPointer(spot.window, spot.offset, comm)) +
               item * count * sizeof(Number);
    };
    const std::size_t from = address_of(send);
    const std::size_t to = address_of(recv);
    Number sum[count];
    if constexpr (count == 4) {
        asm volatile("multimem.ld_reduce.relaxed.sys.global.add.v4.f32 {%0,%1,%2,%3}, [%4];"
                     : "=f"(sum[0]), "=f"(sum[1]), "=f"(sum[2]), "=f"(sum[3])
                     : "l"(from)
                     : "memory");
        asm volatile("multimem.st.relaxed.sys.global.v4.f32 [%0], {%1,%2,%3,%4};" ::"l"(to), "f"(sum[0]), "f"(sum[1]),
                     "f"(sum[2]), "f"(sum[3])
                     : "memory");
    } else if constexpr (std::is_same_v<Number, float>) {
        asm volatile("multimem.ld_reduce.relaxed.sys.global.add.f32 %0, [%1];" : "=f"(sum[0]) : "l"(from) : "memory");
        asm volatile("multimem.st.relaxed.sys.global.f32 [%0], %1;" ::"l"(to), "f"(sum[0]) : "memory");
    } else {
        // Doubles have no vector form, but two loads can be in flight.
#pragma unroll
        for (int i = 0; i < count; ++i) {
            asm volatile("multimem.ld_reduce.relaxed.sys.global.add.f64 %0, [%1];"
                         : "=d"(sum[i])
                         : "l"(from + i * sizeof(Number))
                         : "memory");
        }
#pragma unroll
        for (int i = 0; i < count; ++i) {
            asm volatile("multimem.st.relaxed.sys.global.f64 [%0], %1;" ::"l"(to + i * sizeof(Number)), "d"(sum[i])
                         : "memory");
        }
    }
#else
    __trap();
#endif
}

template <class Number, int count, bool multimem>
__device__ void sum_items(const ncclDevComm& comm, Spot send, Spot recv, std::size_t first, std::size_t end) {
    const std::size_t block = std::size_t{blockIdx.x} * comm.lsaSize + comm.lsaRank;
    const std::size_t stride = std::size_t{gridDim.x} * comm.lsaSize * blockDim.x;
    for (std::size_t item = first + block * blockDim.x + threadIdx.x; item < end; item += stride) {
        if constexpr (multimem) {
            sum_in_switch<Number, count>(comm, send, recv, item);
        } else {
            sum_by_loads<Number, count>(comm, send, recv, item);
        }
    }
}

// The first barrier says that every rank's input is ready, and the second that every rank's share is written.
template <class Number, bool multimem>
__global__ void __launch_bounds__(block_threads)
    sum_kernel(ncclDevComm comm, Spot send, Spot recv, std::size_t count, bool vectorized) {
    constexpr int width = vector_bytes / sizeof(Number);
    const std::size_t vectors = vectorized ? count / width : 0;
    ncclLsaBarrierSession<ncclCoopCta> barrier(ncclCoopCta(), comm, ncclTeamTagLsa(), blockIdx.x, multimem);
    barrier.sync(ncclCoopCta(), ordered);
    sum_items<Number, width, multimem>(comm, send, recv, 0, vectors);
    sum_items<Number, 1, multimem>(comm, send, recv, vectors * width, count);
    barrier.sync(ncclCoopCta(), ordered);
}

template <class Word>
__device__ void store_blocks_as(const ncclDevComm& comm, Spot send, Spot recv, std::size_t bytes) {
    const std::size_t words = bytes / sizeof(Word);
    const int first_rank = comm.rank - comm.lsaRank;
    for (int step = 0; step < comm.lsaSize; ++step) {
        const int peer = (comm.lsaRank + step) % comm.lsaSize;
        const Word* __restrict__ from = at_peer<Word>(send, comm.lsaRank) + (first_rank + peer) * words;
        Word* __restrict__ to = at_peer<Word>(recv, peer) + comm.rank * words;
#pragma unroll 4
        for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < words; i += gridDim.x * blockDim.x) {
            to[i] = from[i];
        }
    }
}

// Stores its block into each rank that this one can reach so.
__device__ void store_blocks(const ncclDevComm& comm, Spot send, Spot recv, std::size_t bytes, std::size_t word_bytes) {
    switch (word_bytes) {
        case vector_bytes:
            return store_blocks_as<uint4>(comm, send, recv, bytes);
        case 8:
            return store_blocks_as<std::uint64_t>(comm, send, recv, bytes);
        case 4:
            return store_blocks_as<std::uint32_t>(comm, send, recv, bytes);
        case 2:
            return store_blocks_as<std::uint16_t>(comm, send, recv, bytes);
        default:
            return store_blocks_as<std::uint8_t>(comm, send, recv, bytes);
    }
}

__global__ void __launch_bounds__(block_threads)
    store_kernel(ncclDevComm comm, Spot send, Spot recv, std::size_t bytes, std::size_t word_bytes) {
    ncclLsaBarrierSession<ncclCoopCta> barrier(ncclCoopCta(), comm, ncclTeamTagLsa(), blockIdx.x);
    barrier.sync(ncclCoopCta(), ordered);
    store_blocks(comm, send, recv, bytes, word_bytes);
    barrier.sync(ncclCoopCta(), ordered);
}

#if FABMARK_NCCL_HAS_DEVICE_NETWORK
// Each thread block puts one slice of every rank's block, and counts the slices that arrive on a signal of its own.
__global__ void __launch_bounds__(block_threads)
    put_kernel(ncclDevComm comm, Spot send, Spot recv, std::size_t bytes, std::size_t word_bytes, bool also_stores) {
    ncclGin network(comm, static_cast<int>(blockIdx.x % comm.ginContextCount));
    const ncclGinSignal_t signal = blockIdx.x;
    const std::uint64_t arrived_before = network.readSignal(signal);
    ncclBarrierSession<ncclCoopCta> barrier(ncclCoopCta(), ncclTeamTagWorld(), network, blockIdx.x);
    barrier.sync(ncclCoopCta(), ordered, ncclGinFenceLevel::Relaxed);

    const std::size_t vectors = bytes / vector_bytes;
    const std::size_t start = vectors * blockIdx.x / gridDim.x * vector_bytes;
    const std::size_t end = blockIdx.x + 1 == gridDim.x ? bytes : vectors * (blockIdx.x + 1) / gridDim.x * vector_bytes;
    const int near_ranks = also_stores ? comm.lsaSize : 0;
    const int far_ranks = start == end ? 0 : comm.nRanks - near_ranks;
    for (int step = threadIdx.x; step < far_ranks; step += blockDim.x) {
        const int peer = (comm.rank - comm.lsaRank + near_ranks + step) % comm.nRanks;
        network.put(ncclTeamWorld(comm), peer, recv.window, recv.offset + comm.rank * bytes + start, send.window,
                    send.offset + peer * bytes + start, end - start, ncclGin_SignalInc{signal});
    }
    if (also_stores) {
        store_blocks(comm, send, recv, bytes, word_bytes);
    }
    network.waitSignal(ncclCoopCta(), signal, arrived_before + far_ranks);
    network.flush(ncclCoopCta());
    barrier.sync(ncclCoopCta(), ordered, ncclGinFenceLevel::Relaxed);
}
#endif

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), const DeviceComm& comm, cudaStream_t stream, Arguments... arguments) {
    cudaLaunchConfig_t config{};
    config.gridDim = comm.choice.blocks;
    config.blockDim = block_threads;
    config.stream = stream;
    return cudaLaunchKernelEx(&config, kernel, comm.handle, arguments...);
}

bool can_vectorize(const DeviceComm& comm, Spot send, Spot recv) {
    return comm.choice.vectorized && (send.offset | recv.offset) % vector_bytes == 0;
}

auto sum_kernel_for(DataType type, bool multimem) {
    switch (type) {
        case DataType::float16:
            return sum_kernel<__half, false>;
        case DataType::bfloat16:
            return sum_kernel<__nv_bfloat16, false>;
        case DataType::float32:
            return multimem ? sum_kernel<float, true> : sum_kernel<float, false>;
        case DataType::float64:
            return multimem ? sum_kernel<double, true> : sum_kernel<double, false>;
        default:
            return size_of(type) == 1   ? sum_kernel<std::uint8_t, false>
                   : size_of(type) == 4 ? sum_kernel<std::uint32_t, false>
                                        : sum_kernel<std::uint64_t, false>;
    }
}

}  // namespace

ncclResult_t create(ncclComm_t comm, const Choice& choice, std::shared_ptr<DeviceComm>* made) {
    ncclDevCommRequirements requirements = FABMARK_NCCL_NO_DEVICE_REQUIREMENTS;
    if (!choice.uses_network()) {
        requirements.lsaBarrierCount = choice.blocks;
        requirements.lsaMultimem = choice.route == Route::multimem;
    }
#if FABMARK_NCCL_HAS_DEVICE_NETWORK
    if (choice.uses_network()) {
        requirements.barrierCount = choice.blocks;
        requirements.ginSignalCount = choice.blocks;
        FABMARK_NCCL_REQUIRE_NETWORK(requirements);
    }
#endif
    *made = std::make_shared<DeviceComm>(DeviceComm{{}, choice});
    return ncclDevCommCreate(comm, &requirements, &(*made)->handle);
}

ncclResult_t destroy(ncclComm_t comm, const DeviceComm& device_comm) {
    return ncclDevCommDestroy(comm, &device_comm.handle);
}

int load_store_ranks(const DeviceComm& comm) { return comm.handle.lsaSize; }

cudaError_t sum_to_all(const DeviceComm& comm, Spot send, Spot recv, std::size_t count, DataType type,
                       cudaStream_t stream) {
    return launch(sum_kernel_for(type, comm.choice.route == Route::multimem), comm, stream, send, recv, count,
                  can_vectorize(comm, send, recv));
}

cudaError_t all_to_all(const DeviceComm& comm, Spot send, Spot recv, std::size_t count, std::size_t element_bytes,
                       cudaStream_t stream) {
    const std::size_t bytes = count * element_bytes;
    const std::size_t word_bytes =
        can_vectorize(comm, send, recv) && bytes % vector_bytes == 0 ? vector_bytes : element_bytes;
#if FABMARK_NCCL_HAS_DEVICE_NETWORK
    if (comm.choice.uses_network()) {
        return launch(put_kernel, comm, stream, send, recv, bytes, word_bytes,
                      comm.choice.route == Route::load_store_and_network);
    }
#endif
    return launch(store_kernel, comm, stream, send, recv, bytes, word_bytes);
}

}  // namespace fabmark::xccl::kernels

#else

// Callers have asked require(features::device_api), which this NCCL fails.
namespace fabmark::xccl::kernels {

ncclResult_t create(ncclComm_t, const Choice&, std::shared_ptr<DeviceComm>*) { return lacking(); }
ncclResult_t destroy(ncclComm_t, const DeviceComm&) { return lacking(); }
int load_store_ranks(const DeviceComm&) { return 0; }
cudaError_t sum_to_all(const DeviceComm&, Spot, Spot, std::size_t, DataType, cudaStream_t) {
    return cudaErrorNotSupported;
}
cudaError_t all_to_all(const DeviceComm&, Spot, Spot, std::size_t, std::size_t, cudaStream_t) {
    return cudaErrorNotSupported;
}

}  // namespace fabmark::xccl::kernels

#endif
#endif
