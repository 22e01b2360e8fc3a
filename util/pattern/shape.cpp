#include "util/pattern/shape.hpp"

#include <algorithm>
#include <climits>

#include "util/error.hpp"
#include "util/options/values.hpp"

namespace fabmark {
namespace {

// MPI forbids receiving into a type whose runs overlap, and takes displacements and lengths as int.
void require_receivable(const PairFile& runs) {
    std::vector<NumberPair> sorted = runs.pairs;
    std::erase_if(sorted, [](const NumberPair& run) { return run.second == 0; });
    if (sorted.empty()) {
        throw Error(quote(runs.path), " has only blocks of length 0");
    }
    std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (std::size_t i = 1; i < sorted.size(); ++i) {
        if (sorted[i].first < sorted[i - 1].first + sorted[i - 1].second) {
            throw Error(runs.where(sorted[i]), ": this block overlaps the one on line ", sorted[i - 1].line,
                        ", and MPI cannot receive into overlapping blocks");
        }
    }
}

}  // namespace

std::uint64_t Shape::extent(std::uint64_t count) const {
    if (kind != Kind::indexed) {
        return kind == Kind::vector && count >= stride ? (count / stride - 1) * stride + block : count;
    }
    std::uint64_t last = 0;
    for (const NumberPair& run : runs.pairs) {
        last = std::max(last, run.first + run.second);
    }
    return last;
}

std::uint64_t Shape::sent(std::uint64_t count) const {
    if (kind != Kind::indexed) {
        return kind == Kind::vector ? count / stride * block : count;
    }
    std::uint64_t total = 0;
    for (const NumberPair& run : runs.pairs) {
        total += run.second;
    }
    return total;
}

std::vector<std::uint8_t> Shape::sent_flags(std::uint64_t count, std::uint64_t element_bytes) const {
    if (sent(count) == extent(count)) {
        return {};
    }
    if (sent(count) == 0) {
        return {0};
    }
    std::vector<std::uint8_t> flags((kind == Kind::vector ? stride : extent(count)) * element_bytes);
    if (kind == Kind::vector) {
        std::fill_n(flags.data(), block * element_bytes, 1);
    }
    for (const NumberPair& run : runs.pairs) {
        std::fill_n(flags.data() + run.first * element_bytes, run.second * element_bytes, 1);
    }
    return flags;
}

void Shape::require_fit(std::uint64_t count) const {
    for (const NumberPair& run : runs.pairs) {
        if (run.first + run.second > count) {
            throw Error(runs.where(run), ": this block ends at element ", run.first + run.second,
                        ", past the largest message of ", counted(count, "element"), "; correct it or raise -m");
        }
    }
}

std::string Shape::description() const {
    switch (kind) {
        case Kind::contiguous:
            return "cont";
        case Kind::vector:
            return concat("vect:", stride, ':', block);
        case Kind::indexed:
            return "indx:" + runs.digest();
        default:
            return "none";
    }
}

Shape parse_shape(const std::string& text) {
    const auto fields = split(text, ':');
    const std::string kind = lower(fields[0]);
    if (kind == "cont" && fields.size() == 1) {
        return {.kind = Shape::Kind::contiguous};
    }
    if (kind == "vect" && fields.size() == 3) {
        const std::uint64_t stride = parse_number(fields[1], 1, INT_MAX);
        const std::uint64_t block = parse_number(fields[2], 1, INT_MAX);
        if (block > stride) {
            throw Error("BLOCK must not exceed STRIDE, or the blocks would overlap");
        }
        return {.kind = Shape::Kind::vector, .stride = stride, .block = block};
    }
    if (kind == "indx" && fields.size() > 1) {
        Shape shape{.kind = Shape::Kind::indexed, .runs = read_pair_file(text.substr(kind.size() + 1))};
        require_receivable(shape.runs);
        return shape;
    }
    throw Error("expected cont, vect:STRIDE:BLOCK or indx:FILE");
}

}  // namespace fabmark
