#pragma once

#include <cstdint>

// This header and generators.hpp are C++17, because kernels include them.
#if defined(__CUDACC__) || defined(__HIP__)
#define FABMARK_ANYWHERE __host__ __device__ __forceinline__
#else
#define FABMARK_ANYWHERE __attribute__((always_inline)) inline
#endif

namespace fabmark {

enum class DataType : std::uint8_t {
    int8,
    uint8,
    int32,
    uint32,
    int64,
    uint64,
    float16,
    float32,
    float64,
    bfloat16,
    float8_e4m3,
    float8_e5m2,
};

struct TypeTraits {
    std::uint32_t bytes;
    bool is_signed;
    int mantissa_bits;  // 0 for integers

    [[nodiscard]] constexpr bool is_float() const { return mantissa_bits != 0; }
};

constexpr TypeTraits traits_of(DataType type) {
    switch (type) {
        case DataType::int8:
            return {1, true, 0};
        case DataType::uint8:
            return {1, false, 0};
        case DataType::int32:
            return {4, true, 0};
        case DataType::uint32:
            return {4, false, 0};
        case DataType::int64:
            return {8, true, 0};
        case DataType::uint64:
            return {8, false, 0};
        case DataType::float16:
            return {2, true, 10};
        case DataType::float32:
            return {4, true, 23};
        case DataType::float64:
            return {8, true, 52};
        case DataType::bfloat16:
            return {2, true, 7};
        case DataType::float8_e4m3:
            return {1, true, 3};
        case DataType::float8_e5m2:
            return {1, true, 2};
    }
    return {};
}

constexpr std::uint64_t size_of(DataType type) { return traits_of(type).bytes; }

enum class Reduction : std::uint8_t { none, sum, prod, max, min, avg, premul_sum };

// The factor that `rank` must give its input in Reduction::premul_sum.
FABMARK_ANYWHERE std::int32_t premultiplier(std::uint32_t rank) { return 1 + static_cast<std::int32_t>(rank & 1U); }

// Stands where a rank would, for the result of a reduction.
constexpr int all_ranks = -1;

// The bytes of a block that a derived type leaves out. They hold `filler`, and nothing may change them.
struct Gaps {
    const std::uint8_t* sent = nullptr;  // a flag per byte of one period, in the block's own kind of memory
    std::uint64_t period = 0;            // 0: the block has no gaps
    std::uint8_t filler = 0;

    [[nodiscard]] FABMARK_ANYWHERE bool covers(std::uint64_t offset) const { return sent[offset % period] == 0; }
};

// Says what every byte of a block is, so that any rank can write or check it with no second copy.
struct Content {
    DataType type = DataType::uint8;
    Reduction reduction = Reduction::none;
    int ranks = 1;
    int source = 0;  // the rank whose data this is, or all_ranks
    std::uint32_t block = 0;
    std::uint64_t seed = 0;
    bool poisoned = false;  // every bit inverted, so that a byte which never arrives cannot pass by chance
    Gaps gaps{};
};

// How a block differs from its content.
struct Differences {
    std::uint64_t elements = 0;
    std::uint64_t first_offset = UINT64_MAX;  // in bytes, of the first such element
};

}  // namespace fabmark
