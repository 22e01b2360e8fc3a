#include "util/validate/payload.hpp"

namespace fabmark {

Payload::Payload(DataType type, std::uint64_t count, const Shape& shape, Memory& memory, int rank)
    : extent_bytes_(shape.extent(count) * size_of(type)),
      sent_bytes_(shape.sent(count) * size_of(type)),
      content_{.type = type} {
    const std::vector<std::uint8_t> flags = shape.sent_flags(count, size_of(type));
    if (!flags.empty()) {
        sent_flags_ = Buffer(memory, flags.size());
        memory.copy(sent_flags_.start().data, flags.data(), flags.size());
        // Each rank fills its gaps differently, so a library that also copies the gaps is caught.
        content_.gaps = {reinterpret_cast<const std::uint8_t*>(sent_flags_.start().data), flags.size(),
                         static_cast<std::uint8_t>(1 + rank % 251)};
    }
}

}  // namespace fabmark
