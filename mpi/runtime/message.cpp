#include "mpi/runtime/message.hpp"

#include <array>
#include <climits>
#include <vector>

#include "util/error.hpp"

namespace fabmark::mpi {
namespace {

MPI_Aint bytes_of(MPI_Datatype base, std::uint64_t elements) {
    int bytes = 0;
    MPI_Type_size(base, &bytes);
    return static_cast<MPI_Aint>(elements) * bytes;
}

MPI_Datatype contiguous(MPI_Datatype base, std::uint64_t elements) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    if (elements <= INT_MAX) {
        MPI_Type_contiguous(static_cast<int>(elements), base, &type);
        return type;
    }
    constexpr int chunk_elements = 1 << 27;
    const std::uint64_t rest = elements % chunk_elements;
    std::array types{base, base};
    MPI_Type_contiguous(chunk_elements, base, types.data());
    const std::array lengths{static_cast<int>(elements / chunk_elements), static_cast<int>(rest)};
    const std::array<MPI_Aint, 2> starts{0, bytes_of(base, elements - rest)};
    MPI_Type_create_struct(rest == 0 ? 1 : 2, lengths.data(), starts.data(), types.data(), &type);
    MPI_Type_free(types.data());
    return type;
}

MPI_Datatype with_gaps(MPI_Datatype base, std::uint64_t elements, const Shape& shape) {
    MPI_Datatype picked = MPI_DATATYPE_NULL;
    if (shape.kind == Shape::Kind::vector) {
        MPI_Type_vector(static_cast<int>(elements / shape.stride), static_cast<int>(shape.block),
                        static_cast<int>(shape.stride), base, &picked);
    } else {
        std::vector<int> starts;
        std::vector<int> lengths;
        for (const NumberPair& run : shape.runs.pairs) {
            starts.push_back(static_cast<int>(run.first));
            lengths.push_back(static_cast<int>(run.second));
        }
        MPI_Type_indexed(static_cast<int>(starts.size()), lengths.data(), starts.data(), base, &picked);
    }
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_resized(picked, 0, bytes_of(base, shape.extent(elements)), &type);
    MPI_Type_free(&picked);
    return type;
}

}  // namespace

MPI_Datatype predefined_type(DataType type, bool is_operand) {
    switch (type) {
        case DataType::int32:
            return MPI_INT;
        case DataType::int64:
            return MPI_INT64_T;
        case DataType::uint64:
            return MPI_UINT64_T;
        case DataType::float32:
            return MPI_FLOAT;
        case DataType::float64:
            return MPI_DOUBLE;
        default:
            return is_operand ? MPI_SIGNED_CHAR : MPI_CHAR;
    }
}

Message::Message(MPI_Datatype base, std::uint64_t elements, const Shape& shape, bool force_derived)
    : is_derived_(force_derived || elements > INT_MAX || shape.kind != Shape::Kind::plain),
      count_(is_derived_ ? 1 : static_cast<int>(elements)),
      type_(base) {
    if (is_derived_) {
        const bool has_gaps = shape.kind == Shape::Kind::vector || shape.kind == Shape::Kind::indexed;
        type_ = has_gaps ? with_gaps(base, elements, shape) : contiguous(base, elements);
        MPI_Type_commit(&type_);
    }
}

Message::~Message() {
    if (is_derived_) {
        MPI_Type_free(&type_);
    }
}

void Message::require_describable(std::uint64_t elements, const Shape& shape) {
    if (shape.kind == Shape::Kind::vector && elements / shape.stride > INT_MAX) {
        throw Error("MPI_Type_vector takes at most ", INT_MAX, " blocks; raise the stride of -D or lower -m");
    }
}

}  // namespace fabmark::mpi
