#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "util/validate/content.hpp"

// An encoding turns a whole number, or a quotient, into one element of a data type.
namespace fabmark::generators {

template <class Number>
struct NativeEncoding {
    using Word = Number;

    FABMARK_ANYWHERE Word operator()(std::int32_t value, std::int32_t divisor) const {
        if constexpr (std::is_integral_v<Word>) {
            return static_cast<Word>(value / divisor);
        } else {
            return static_cast<Word>(value) / static_cast<Word>(divisor);
        }
    }

    // Linear in `value`, so sums stay exact, and it fills both halves of a 64-bit element.
    [[nodiscard]] FABMARK_ANYWHERE Word spread(std::int32_t value) const {
        if constexpr (sizeof(Word) < 8) {
            return static_cast<Word>(value);
        } else if constexpr (std::is_integral_v<Word>) {
            return (static_cast<Word>(value) << 32) + value;
        } else {
            return value * (1.0 + 1.0 / (1 << 22));
        }
    }
};

// Floats of 8 and 16 bits, which the host compiler lacks. Values are finite and in range by construction.
template <class Bits>
struct SmallFloatEncoding {
    using Word = Bits;
    int mantissa_bits;

    FABMARK_ANYWHERE Word operator()(std::int32_t value, std::int32_t divisor) const {
        return round_to_nearest_even(static_cast<float>(value) / static_cast<float>(divisor));
    }

    [[nodiscard]] FABMARK_ANYWHERE Word spread(std::int32_t value) const {
        return round_to_nearest_even(static_cast<float>(value));
    }

    [[nodiscard]] FABMARK_ANYWHERE Word round_to_nearest_even(float value) const {
        constexpr int sign_position = 8 * sizeof(Word) - 1;
        std::uint32_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        const int bias = (1 << (sign_position - mantissa_bits - 1)) - 1;
        const int exponent = static_cast<int>((bits >> 23) & 0xffU) - 127 + bias;
        const int dropped = 23 - mantissa_bits + (exponent < 1 ? 1 - exponent : 0);
        if (value == 0 || dropped > 24) {
            return 0;
        }
        const std::uint32_t significand = (bits & 0x7fffffU) | 0x800000U;
        const std::uint32_t rounded =
            (significand + (1U << (dropped - 1)) - 1 + ((significand >> dropped) & 1U)) >> dropped;
        // The hidden bit of `rounded` carries into the exponent field.
        const std::uint32_t magnitude =
            rounded + (static_cast<std::uint32_t>(exponent < 1 ? 0 : exponent - 1) << mantissa_bits);
        return static_cast<Word>(magnitude == 0 ? 0 : magnitude | ((bits >> 31) << sign_position));
    }
};

}  // namespace fabmark::generators
