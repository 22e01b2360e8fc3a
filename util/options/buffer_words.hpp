#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "util/options/options.hpp"

namespace fabmark {

// How a family of programs reads -d and the words H, D, M, MD and MH.
enum class BufferRule : std::uint8_t {
    touched_pair,  // a word for each side; managed buffers are touched in each iteration
    plain_pair,    // a word for each side
    all_alike,     // -d alone decides
    device_only,
};

// Sets options.places. `back_end` is the build's word for -d, and `host_only` is FABMARK_HOST_ONLY.
void place_buffers(const std::vector<std::string>& words, BufferRule rule, std::string_view back_end, bool host_only,
                   Options& options);

}  // namespace fabmark
