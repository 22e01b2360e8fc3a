#include "util/validate/validator.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <iomanip>
#include <limits>

#include "util/text.hpp"
#include "util/validate/host_content.hpp"

namespace fabmark {
namespace {

template <class Number>
std::string number_text(const std::byte* element) {
    Number value{};
    std::memcpy(&value, element, sizeof value);
    return concat(std::setprecision(std::numeric_limits<Number>::max_digits10), +value);
}

}  // namespace

std::string element_text(DataType type, const std::byte* element) {
    switch (type) {
        case DataType::int8:
            return number_text<std::int8_t>(element);
        case DataType::uint8:
            return number_text<std::uint8_t>(element);
        case DataType::int32:
            return number_text<std::int32_t>(element);
        case DataType::uint32:
            return number_text<std::uint32_t>(element);
        case DataType::int64:
            return number_text<std::int64_t>(element);
        case DataType::uint64:
            return number_text<std::uint64_t>(element);
        case DataType::float32:
            return number_text<float>(element);
        case DataType::float64:
            return number_text<double>(element);
        default:
            std::uint16_t bits = 0;
            std::memcpy(&bits, element, size_of(type));
            return concat("0x", std::hex, bits);
    }
}

void Validator::add_input(Pointer buffer, std::uint64_t offset, std::uint64_t bytes, const Content& content) {
    inputs_.push_back({buffer, offset, bytes, content});
}

void Validator::add_output(Pointer buffer, std::uint64_t offset, std::uint64_t bytes, const Content& content) {
    outputs_.push_back({buffer, offset, bytes, content});
}

void Validator::add(const Layout& layout, Pointer send, Pointer recv, const Content& kind) {
    const auto add_blocks = [&](std::vector<Region>& regions, Pointer buffer, const std::vector<Block>& blocks) {
        for (const Block& block : blocks) {
            Content content = kind;
            content.source = block.source;
            content.block = block.id;
            regions.push_back({buffer, block.offset * size_of(kind.type), block.count * size_of(kind.type), content});
        }
    };
    add_blocks(inputs_, send, layout.send);
    add_blocks(outputs_, recv, layout.recv);
}

void Validator::prepare(std::uint64_t seed) {
    for (Region& region : outputs_) {
        region.content.seed = seed;
        Content poison = region.content;
        poison.poisoned = true;
        region.buffer.memory->write(region.span(), poison);
    }
    for (Region& region : inputs_) {
        region.content.seed = seed;
        region.buffer.memory->write(region.span(), region.content);
    }
    Memory* finished = nullptr;
    for (const auto* regions : {&outputs_, &inputs_}) {
        for (const Region& region : *regions) {
            if (region.buffer.memory != finished) {
                finished = region.buffer.memory;
                finished->finish_writes();
            }
        }
    }
}

std::optional<Mismatch> Validator::verify(std::uint64_t listed) const {
    std::optional<Mismatch> first;
    std::uint64_t wrong_elements = 0;
    for (const Region& region : outputs_) {
        if (!region.buffer.memory->holds(region.span(), region.content)) {
            const Differences found = region.buffer.memory->differences(region.span(), region.content);
            if (!first) {
                first = describe(region, found.first_offset, std::min(found.elements, listed));
            }
            // Data that came late is right by now, and still counts.
            wrong_elements += std::max<std::uint64_t>(found.elements, 1);
            first->wrong_elements = wrong_elements;
        }
    }
    return first;
}

// Only a failed check comes here, so it can afford to read a device's block from the host.
Mismatch Validator::describe(const Region& region, std::uint64_t first_offset, std::uint64_t listed) {
    Memory& memory = *region.buffer.memory;
    Content content = region.content;
    std::vector<std::uint8_t> sent(content.gaps.period);
    memory.copy(sent.data(), content.gaps.sent, sent.size());
    content.gaps.sent = sent.data();

    Mismatch mismatch;
    const std::uint64_t element_bytes = size_of(content.type);
    std::array<std::byte, chunk_bytes> expected{};
    std::array<std::byte, chunk_bytes> actual{};
    const auto has_room = [&] { return mismatch.elements.size() < listed; };
    for (std::uint64_t start = first_offset / chunk_bytes * chunk_bytes; start < region.bytes && has_room();
         start += chunk_bytes) {
        const std::size_t bytes = std::min<std::uint64_t>(chunk_bytes, region.bytes - start);
        generate_chunk(content, start, {expected.data(), bytes});
        memory.copy(actual.data(), &region.span()[start], bytes);
        if (expected == actual) {
            continue;
        }
        for (std::size_t i = 0; i < bytes && has_room(); i += element_bytes) {
            if (std::memcmp(&expected[i], &actual[i], element_bytes) != 0) {
                mismatch.elements.push_back({region.offset + start + i, element_text(content.type, &expected[i]),
                                             element_text(content.type, &actual[i])});
            }
        }
    }

    mismatch.what = content.source == all_ranks ? "the reduced data" : concat("the data from rank ", content.source);
    if (mismatch.elements.empty()) {
        mismatch.what += " was still arriving after the operation had completed";
    } else {
        const WrongElement& first = mismatch.elements.front();
        mismatch.what +=
            concat(" is wrong at offset ", first.offset, ": expected ", first.expected, ", actual ", first.actual);
    }
    return mismatch;
}

}  // namespace fabmark
