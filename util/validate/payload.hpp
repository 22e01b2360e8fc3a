#pragma once

#include <cstdint>

#include "util/memory/memory.hpp"
#include "util/pattern/shape.hpp"
#include "util/validate/content.hpp"

namespace fabmark {

// One message or block of `count` elements in a shape, as it lies in one rank's memory.
class Payload {
  public:
    Payload(DataType type, std::uint64_t count, const Shape& shape, Memory& memory, int rank);

    [[nodiscard]] std::uint64_t extent_bytes() const { return extent_bytes_; }
    [[nodiscard]] std::uint64_t sent_bytes() const { return sent_bytes_; }

    // The type and the gaps. Valid while the payload lives.
    [[nodiscard]] const Content& content() const { return content_; }

  private:
    std::uint64_t extent_bytes_;
    std::uint64_t sent_bytes_;
    Buffer sent_flags_;
    Content content_;
};

}  // namespace fabmark
