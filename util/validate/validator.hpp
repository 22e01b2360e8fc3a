#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/limits.hpp"
#include "util/memory/memory.hpp"
#include "util/pattern/pattern.hpp"
#include "util/validate/content.hpp"

namespace fabmark {

struct WrongElement {
    std::uint64_t offset;  // in bytes, from the start of the buffer
    std::string expected;
    std::string actual;
};

struct Mismatch {
    std::string what;                    // "data from rank 1 is wrong at offset 0: ..."
    std::vector<WrongElement> elements;  // the first few of the first wrong block
    std::uint64_t wrong_elements = 1;    // in all blocks
};

// Fills the buffers of one operation with fresh data, and afterwards compares every received byte.
class Validator {
  public:
    // A block of `bytes` at `offset` of `buffer`. The seed of `content` is set for each operation.
    void add_input(Pointer buffer, std::uint64_t offset, std::uint64_t bytes, const Content& content);
    void add_output(Pointer buffer, std::uint64_t offset, std::uint64_t bytes, const Content& content);

    // Every block of `layout`. `kind` gives the type, the reduction, the rank count and the gaps.
    void add(const Layout& layout, Pointer send, Pointer recv, const Content& kind);

    // Poisons the outputs and then fills the inputs, so the two may overlap.
    void prepare(std::uint64_t seed);

    // Expects the operation to have run once since prepare(). Lists at most `listed` wrong elements.
    [[nodiscard]] std::optional<Mismatch> verify(std::uint64_t listed = limits::logged_mismatches) const;

  private:
    struct Region {
        Pointer buffer;
        std::uint64_t offset;
        std::uint64_t bytes;
        Content content;

        [[nodiscard]] std::span<std::byte> span() const { return {buffer.data + offset, bytes}; }
    };

    static Mismatch describe(const Region& region, std::uint64_t first_offset, std::uint64_t listed);

    std::vector<Region> inputs_;
    std::vector<Region> outputs_;
};

// One element as a user would write it; its bits in hexadecimal where the type is a small float.
std::string element_text(DataType type, const std::byte* element);

}  // namespace fabmark
