#pragma once

#include <cstdint>

#include "mpi/runtime/api.hpp"
#include "util/pattern/shape.hpp"
#include "util/validate/content.hpp"

namespace fabmark::mpi {

// MPI does no arithmetic on MPI_CHAR, so chars are signed where `is_operand`.
MPI_Datatype predefined_type(DataType type, bool is_operand = false);

// The count and the type that describe `elements` in a shape to MPI. Where a count is too large for an int, or a
// shape is asked for, that is one element of a derived type, whose extent is the message's room in its buffer.
class Message {
  public:
    Message(MPI_Datatype base, std::uint64_t elements, const Shape& shape, bool force_derived = false);
    Message(const Message&) = delete;
    Message& operator=(const Message&) = delete;
    ~Message();

    [[nodiscard]] int count() const { return count_; }
    [[nodiscard]] MPI_Datatype type() const { return type_; }
    [[nodiscard]] bool is_derived() const { return is_derived_; }

    // Throws if the constructor could not describe it.
    static void require_describable(std::uint64_t elements, const Shape& shape);

  private:
    bool is_derived_;
    int count_;
    MPI_Datatype type_;
};

}  // namespace fabmark::mpi
