#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "util/validate/content.hpp"

namespace fabmark {

// Small enough to stay in the first-level cache.
constexpr std::size_t chunk_bytes = 8192;

// Writes the bytes of `content` from `offset`, a multiple of chunk_bytes, to `chunk`, which is at most that long.
void generate_chunk(const Content& content, std::uint64_t offset, std::span<std::byte> chunk);

void write_on_host(std::span<std::byte> block, const Content& content);
bool holds_on_host(std::span<const std::byte> block, const Content& content);
Differences differences_on_host(std::span<const std::byte> block, const Content& content);

// The bytes of the whole number `value` as one element of `type`, at the start of the result.
std::array<std::byte, 8> element_of(DataType type, std::int32_t value);

}  // namespace fabmark
