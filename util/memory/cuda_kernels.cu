#include "util/memory/cuda_kernels.hpp"

#include <algorithm>
#include <cstring>

#include "util/validate/generators.hpp"

namespace fabmark::kernels {
namespace {

constexpr unsigned block_threads = 256;
constexpr std::uint64_t piece_bytes = sizeof(uint4);

__device__ std::uint64_t thread_index() { return std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ std::uint64_t thread_count() { return std::uint64_t{gridDim.x} * blockDim.x; }

template <class... Arguments>
cudaError_t launch(void (*kernel)(Arguments...), std::uint64_t items, std::uint64_t most_blocks, cudaStream_t stream,
                   Arguments... arguments) {
    const auto blocks = std::clamp<std::uint64_t>((items + block_threads - 1) / block_threads, 1, most_blocks);
    void* addresses[] = {&arguments...};  // NOLINT(modernize-avoid-c-arrays): the form that the call takes
    return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(static_cast<unsigned>(blocks)),
                            dim3(block_threads), addresses, 0, stream);
}

// Enough blocks to fill any GPU many times over; the kernels stride through the rest.
constexpr std::uint64_t streaming_blocks = 1U << 14;

template <class Generator>
__device__ uint4 piece_at(const Generator& generator, std::uint64_t piece, std::uint32_t inversion) {
    using Word = typename Generator::Word;
    constexpr std::uint32_t count = piece_bytes / sizeof(Word);
    const std::uint32_t first = generators::position_of(piece * count);
    Word words[count];  // NOLINT(modernize-avoid-c-arrays): std::array has no device functions
#pragma unroll
    for (std::uint32_t i = 0; i < count; ++i) {
        words[i] = generator(first + i);
    }
    uint4 bits;
    memcpy(&bits, words, piece_bytes);
    return {bits.x ^ inversion, bits.y ^ inversion, bits.z ^ inversion, bits.w ^ inversion};
}

__device__ std::uint8_t byte_of(const uint4& piece, std::uint32_t index) {
    const std::uint32_t low = index < 4 ? piece.x : piece.y;
    const std::uint32_t high = index < 12 ? piece.z : piece.w;
    return static_cast<std::uint8_t>((index < 8 ? low : high) >> (8 * (index % 4)));
}

// Where a comparison leaves its result: in a flag, or at more cost in a count. With neither, the block is written.
struct Verdict {
    int* differs;
    Differences* found;
    std::uint32_t element_bytes;
};

__device__ void report(const Verdict& verdict, const Differences& own) {
    using Counter = unsigned long long;
    if (verdict.found == nullptr) {
        *verdict.differs = 1;
    } else {
        atomicAdd(reinterpret_cast<Counter*>(&verdict.found->elements), Counter{own.elements});
        atomicMin(reinterpret_cast<Counter*>(&verdict.found->first_offset), Counter{own.first_offset});
    }
}

// Each thread takes 16 bytes at a time, which hold whole elements.
template <class Generator>
__global__ void write_or_compare(std::uint8_t* block, std::uint64_t bytes, Generator generator, std::uint32_t inversion,
                                 Gaps gaps, Verdict verdict) {
    const bool writes = verdict.differs == nullptr && verdict.found == nullptr;
    const bool plain =
        reinterpret_cast<std::uintptr_t>(block) % piece_bytes == 0 && gaps.period == 0 && verdict.found == nullptr;
    std::uint32_t wrong_bits = 0;
    Differences own;
    for (std::uint64_t piece = thread_index(); piece * piece_bytes < bytes; piece += thread_count()) {
        const uint4 expected = piece_at(generator, piece, inversion);
        const std::uint64_t start = piece * piece_bytes;
        if (plain && start + piece_bytes <= bytes) {
            uint4* const stored = reinterpret_cast<uint4*>(block) + piece;
            if (writes) {
                *stored = expected;
            } else {
                const uint4 actual = *stored;
                wrong_bits |= (actual.x ^ expected.x) | (actual.y ^ expected.y) | (actual.z ^ expected.z) |
                              (actual.w ^ expected.w);
            }
            continue;
        }
        std::uint32_t counted_end = 0;
#pragma unroll 1
        for (std::uint32_t i = 0; i < piece_bytes && start + i < bytes; ++i) {
            const std::uint8_t value = gaps.period != 0 && gaps.covers(start + i) ? gaps.filler : byte_of(expected, i);
            if (writes) {
                block[start + i] = value;
            } else if (block[start + i] != value && i >= counted_end) {
                const std::uint32_t element_start = i & ~(verdict.element_bytes - 1);
                counted_end = element_start + verdict.element_bytes;
                own.first_offset = own.elements++ == 0 ? start + element_start : own.first_offset;
            }
        }
    }
    if (wrong_bits != 0 || own.elements != 0) {
        report(verdict, own);
    }
}

cudaError_t launch_on_content(std::byte* block, std::uint64_t bytes, const Content& content, int* differs,
                              Differences* found, cudaStream_t stream) {
    return generators::visit(content, [&](auto generator) {
        return launch(write_or_compare<decltype(generator)>, bytes / piece_bytes + 1, streaming_blocks, stream,
                      reinterpret_cast<std::uint8_t*>(block), bytes, generator, content.poisoned ? ~0U : 0U,
                      content.gaps, Verdict{differs, found, traits_of(content.type).bytes});
    });
}

__global__ void rewrite(volatile std::uint8_t* block, std::uint64_t bytes) {
    for (std::uint64_t i = thread_index(); i < bytes; i += thread_count()) {
        const std::uint8_t value = block[i];
        block[i] = value;
    }
}

__global__ void compute_for(float* array, std::uint64_t elements, std::int64_t cycles) {
    const std::int64_t start = clock64();
    for (std::uint64_t i = thread_index() % elements; clock64() - start < cycles; i = (i + thread_count()) % elements) {
        array[i] = 0.5F * array[i] + 1.0F;
    }
}

}  // namespace

cudaError_t write(std::byte* block, std::uint64_t bytes, const Content& content, cudaStream_t stream) {
    return launch_on_content(block, bytes, content, nullptr, nullptr, stream);
}

cudaError_t compare(const std::byte* block, std::uint64_t bytes, const Content& content, int* differs,
                    cudaStream_t stream) {
    return launch_on_content(const_cast<std::byte*>(block), bytes, content, differs, nullptr, stream);
}

cudaError_t count_differences(const std::byte* block, std::uint64_t bytes, const Content& content, Differences* found,
                              cudaStream_t stream) {
    return launch_on_content(const_cast<std::byte*>(block), bytes, content, nullptr, found, stream);
}

cudaError_t touch(std::byte* block, std::uint64_t bytes, cudaStream_t stream) {
    return launch(rewrite, bytes, streaming_blocks, stream, reinterpret_cast<volatile std::uint8_t*>(block), bytes);
}

cudaError_t work(float* array, std::uint64_t elements, std::int64_t cycles, cudaStream_t stream) {
    // Blocks that had to wait for room on the GPU would each add the whole duration again.
    constexpr std::uint64_t resident_blocks = 128;
    return launch(compute_for, elements, resident_blocks, stream, array, elements, cycles);
}

}  // namespace fabmark::kernels
