#pragma once

#include <algorithm>
#include <cstdint>

#include "util/validate/content.hpp"
#include "util/validate/encodings.hpp"

// A generator gives the word at any position of a block, on the host and in kernels alike. The result of a
// reduction has a closed form, so its cost does not grow with the number of ranks.
namespace fabmark::generators {

// One-to-one in the position and in the key, so two streams differ in every word.
FABMARK_ANYWHERE std::uint32_t hash(std::uint32_t key, std::uint32_t position) {
    std::uint32_t x = position * 0x9e3779b1U + key;
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    return x ^ (x >> 15);
}

// Positions are 32 bits wide, to vectorise well. An aligned run of words keeps consecutive positions.
FABMARK_ANYWHERE std::uint32_t position_of(std::uint64_t word) {
    return static_cast<std::uint32_t>(word) + static_cast<std::uint32_t>(word >> 32) * 0x632be5abU;
}

inline std::uint32_t key_of(const Content& content, int rank) {
    const std::uint32_t operation = hash(content.block, hash(0x5bd1e995U, position_of(content.seed)));
    return hash(operation, static_cast<std::uint32_t>(rank));
}

// Every whole number up to this is exact in the type.
constexpr std::int32_t exact_limit(DataType type) {
    const TypeTraits traits = traits_of(type);
    if (traits.is_float()) {
        return 1 << std::min(traits.mantissa_bits + 1, 30);
    }
    return traits.bytes == 1 ? 127 : 1 << 30;
}

constexpr std::int32_t power_of_two_within(std::int32_t bound) {
    std::int32_t power = 1;
    while (power <= bound / 2) {
        power *= 2;
    }
    return power;
}

// How many ranks can add a varying, non-zero term to one element and leave every partial sum exact.
constexpr int most_summands(DataType type) { return exact_limit(type) / 2 - 1; }

// Data that is only moved.
class Copied {
  public:
    using Word = std::uint32_t;

    explicit Copied(const Content& content) : key_(key_of(content, content.source)) {
        if (content.type == DataType::float32 || content.type == DataType::float64) {
            // Magnitudes near 1 in either type: arithmetic on a NaN or on a huge value would leave no trace.
            keep_ = 0x807fffffU;
            set_ = 0x3f800000U;
        }
    }

    FABMARK_ANYWHERE Word operator()(std::uint32_t position) const { return (hash(key_, position) & keep_) | set_; }

  private:
    std::uint32_t key_;
    std::uint32_t keep_ = ~0U;
    std::uint32_t set_ = 0;
};

// Rank r gives term(r) - term(r + 1) + span, which is positive; over all ranks the inner terms cancel.
template <class Encoding>
class Summed {
  public:
    using Word = typename Encoding::Word;

    Summed(const Content& content, Encoding encoding) : encoding_(encoding) {
        const int first = content.source == all_ranks ? 0 : content.source;
        const int count = content.source == all_ranks ? content.ranks : 1;
        const std::int32_t span = power_of_two_within(exact_limit(content.type) / (content.ranks + 1));
        added_key_ = key_of(content, first);
        subtracted_key_ = key_of(content, first + count);
        mask_ = static_cast<std::uint32_t>(span - 1);
        offset_ = static_cast<std::uint32_t>(count * span);
    }

    FABMARK_ANYWHERE Word operator()(std::uint32_t position) const {
        return encoding_.spread(static_cast<std::int32_t>(offset_ + (hash(added_key_, position) & mask_) -
                                                          (hash(subtracted_key_, position) & mask_)));
    }

  private:
    Encoding encoding_;
    std::uint32_t added_key_, subtracted_key_, mask_, offset_;
};

// Any other reduction, and sums too long for their type. Each element draws a leading rank; that rank and the next
// few decide the result, and the rest give values that cannot change it.
template <class Encoding>
class Drawn {
  public:
    using Word = typename Encoding::Word;

    Drawn(const Content& content, Encoding encoding)
        : encoding_(encoding),
          key_(key_of(content, all_ranks)),
          ranks_(static_cast<std::uint32_t>(content.ranks)),
          source_(content.source),
          reduction_(content.reduction),
          active_(std::min(content.ranks, 2)) {
        const TypeTraits traits = traits_of(content.type);
        const std::int32_t limit = exact_limit(content.type);
        if (reduction_ == Reduction::avg && source_ == all_ranks) {
            divisor_ = content.ranks;
        }
        if (reduction_ == Reduction::avg && traits.is_float()) {
            // A power of two times the rounded 1/ranks is the rounded quotient, unless 1/ranks is subnormal.
            span_ = traits.bytes >= 4 || content.ranks <= 64 ? 4 : 1;
        } else if (reduction_ == Reduction::avg || reduction_ == Reduction::sum) {
            reduction_ = Reduction::sum;
            active_ = std::min(content.ranks, most_summands(content.type));
            span_ = power_of_two_within(limit / (active_ + 1));
        } else if (reduction_ == Reduction::prod) {
            while (2 * span_ <= limit / (2 * span_)) {
                span_ *= 2;
            }
        } else {
            span_ = power_of_two_within(limit / 4);
            lowest_ = traits.is_signed ? -span_ : 0;
        }
    }

    FABMARK_ANYWHERE Word operator()(std::uint32_t position) const {
        const auto leader = static_cast<std::uint32_t>((std::uint64_t{hash(key_, position)} * ranks_) >> 32);
        if (source_ == all_ranks) {
            return encoding_(result(position, leader), divisor_);
        }
        const auto rank = static_cast<std::uint32_t>(source_);
        return encoding_(input(position, static_cast<int>(rank >= leader ? rank - leader : rank + ranks_ - leader)), 1);
    }

  private:
    [[nodiscard]] FABMARK_ANYWHERE std::uint32_t draw(std::uint32_t position, int place) const {
        return hash(hash(key_, static_cast<std::uint32_t>(place)), position);
    }

    [[nodiscard]] FABMARK_ANYWHERE std::int32_t term(std::uint32_t position, int place) const {
        return static_cast<std::int32_t>(draw(position, place) & static_cast<std::uint32_t>(span_ - 1));
    }

    // `place` counts from the leading rank.
    [[nodiscard]] FABMARK_ANYWHERE std::int32_t input(std::uint32_t position, int place) const {
        const std::int32_t own = term(position, place);
        switch (reduction_) {
            case Reduction::sum:
                return place < active_ ? own - term(position, place + 1) + span_ : 0;
            case Reduction::prod:
                return place < active_ ? 1 + own : 1;
            case Reduction::premul_sum:
                return place < active_ ? 1 + own : 0;
            case Reduction::max:
                return lowest_ + own + (place == 0 ? span_ : 0);
            case Reduction::min:
                return lowest_ + own + (place == 0 ? 0 : span_);
            default:
                return place == 0 ? (1 << own) * (draw(position, 0) >> 31 == 0 ? 1 : -1) : 0;
        }
    }

    [[nodiscard]] FABMARK_ANYWHERE std::int32_t result(std::uint32_t position, std::uint32_t leader) const {
        switch (reduction_) {
            case Reduction::sum:
                return term(position, 0) - term(position, active_) + active_ * span_;
            case Reduction::prod:
                return input(position, 0) * input(position, 1);
            case Reduction::premul_sum:
                return premultiplier(leader) * input(position, 0) +
                       premultiplier(leader + 1 == ranks_ ? 0 : leader + 1) * input(position, 1);
            default:
                return input(position, 0);
        }
    }

    Encoding encoding_;
    std::uint32_t key_, ranks_;
    int source_;
    Reduction reduction_;
    int active_;
    std::int32_t span_ = 1, lowest_ = 0, divisor_ = 1;
};

// These are inlined by force, so that a caller compiled for a wider vector unit takes the loops with it.
template <class Visitor>
__attribute__((always_inline)) inline auto visit_encoding(DataType type, const Visitor& visitor) {
    const TypeTraits traits = traits_of(type);
    switch (traits.bytes) {
        case 1:
            return traits.is_float() ? visitor(SmallFloatEncoding<std::uint8_t>{traits.mantissa_bits})
                                     : visitor(NativeEncoding<std::int8_t>{});
        case 2:
            return visitor(SmallFloatEncoding<std::uint16_t>{traits.mantissa_bits});
        case 4:
            return traits.is_float() ? visitor(NativeEncoding<float>{}) : visitor(NativeEncoding<std::int32_t>{});
        default:
            return traits.is_float() ? visitor(NativeEncoding<double>{}) : visitor(NativeEncoding<std::int64_t>{});
    }
}

template <class Visitor>
struct ReductionVisitor {
    const Content& content;
    const Visitor& visitor;

    template <class Encoding>
    __attribute__((always_inline)) auto operator()(Encoding encoding) const {
        if (content.reduction == Reduction::sum && content.ranks <= most_summands(content.type)) {
            return visitor(Summed<Encoding>(content, encoding));
        }
        return visitor(Drawn<Encoding>(content, encoding));
    }
};

// Calls `visitor` with the generator of `content`.
template <class Visitor>
__attribute__((always_inline)) inline auto visit(const Content& content, const Visitor& visitor) {
    if (content.reduction == Reduction::none) {
        return visitor(Copied(content));
    }
    return visit_encoding(content.type, ReductionVisitor<Visitor>{content, visitor});
}

}  // namespace fabmark::generators
