#include "util/validate/host_content.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "util/measure/activity.hpp"
#include "util/validate/generators.hpp"

// One binary serves every node of a cluster, so the vector unit is chosen when it loads.
#ifdef __x86_64__
#define FABMARK_WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define FABMARK_WIDEST_VECTORS
#endif

// clang leaves the loops of generators::Drawn scalar, and warns. Host buffers need it only for a sum of over 62 ranks
// in one byte.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

namespace fabmark {
namespace {

struct WordWriter {
    std::uint64_t offset;
    std::span<std::byte> chunk;

    template <class Generator>
    __attribute__((always_inline)) void operator()(const Generator generator) const {
        using Word = typename Generator::Word;
        const std::uint32_t first = generators::position_of(offset / sizeof(Word));
        const auto words = static_cast<std::uint32_t>(chunk.size() / sizeof(Word));
        std::byte* const out = chunk.data();
#pragma omp simd
        for (std::uint32_t i = 0; i < words; ++i) {
            const Word word = generator(first + i);
            std::memcpy(out + std::size_t{i} * sizeof(Word), &word, sizeof(Word));
        }
        const Word last = generator(first + words);
        std::memcpy(out + std::size_t{words} * sizeof(Word), &last, chunk.size() % sizeof(Word));
    }
};

FABMARK_WIDEST_VECTORS void generate_words(const Content& content, std::uint64_t offset, std::byte* out,
                                           std::size_t bytes) {
    generators::visit(content, WordWriter{offset, {out, bytes}});
    if (content.poisoned) {
#pragma omp simd
        for (std::size_t i = 0; i < bytes; ++i) {
            out[i] = ~out[i];
        }
    }
}

}  // namespace

void generate_chunk(const Content& content, std::uint64_t offset, std::span<std::byte> chunk) {
    activity().note_other_progress();
    generate_words(content, offset, chunk.data(), chunk.size());
    const Gaps gaps = content.gaps;
    if (gaps.period != 0) {
        for (std::size_t i = 0; i < chunk.size(); ++i) {
            chunk[i] = gaps.covers(offset + i) ? std::byte{gaps.filler} : chunk[i];
        }
    }
}

void write_on_host(std::span<std::byte> block, const Content& content) {
    for (std::size_t offset = 0; offset < block.size(); offset += chunk_bytes) {
        generate_chunk(content, offset, block.subspan(offset, std::min(chunk_bytes, block.size() - offset)));
    }
}

bool holds_on_host(std::span<const std::byte> block, const Content& content) {
    alignas(64) std::array<std::byte, chunk_bytes> expected;
    for (std::size_t offset = 0; offset < block.size(); offset += chunk_bytes) {
        const std::size_t bytes = std::min(chunk_bytes, block.size() - offset);
        generate_chunk(content, offset, {expected.data(), bytes});
        if (std::memcmp(&block[offset], expected.data(), bytes) != 0) {
            return false;
        }
    }
    return true;
}

Differences differences_on_host(std::span<const std::byte> block, const Content& content) {
    const std::size_t element_bytes = size_of(content.type);
    std::array<std::byte, chunk_bytes> expected;
    Differences found;
    for (std::size_t offset = 0; offset < block.size(); offset += chunk_bytes) {
        const std::size_t bytes = std::min(chunk_bytes, block.size() - offset);
        generate_chunk(content, offset, {expected.data(), bytes});
        if (std::memcmp(&block[offset], expected.data(), bytes) == 0) {
            continue;
        }
        for (std::size_t i = 0; i < bytes; i += element_bytes) {
            if (std::memcmp(&block[offset + i], &expected[i], std::min(element_bytes, bytes - i)) != 0) {
                found = {found.elements + 1, std::min<std::uint64_t>(found.first_offset, offset + i)};
            }
        }
    }
    return found;
}

std::array<std::byte, 8> element_of(DataType type, std::int32_t value) {
    std::array<std::byte, 8> bytes{};
    generators::visit_encoding(type, [&](auto encoding) {
        const auto word = encoding(value, 1);
        std::memcpy(bytes.data(), &word, sizeof word);
    });
    return bytes;
}

}  // namespace fabmark
