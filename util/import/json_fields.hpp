#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace fabmark {

enum class JsonEnding : std::uint8_t { whole, cut_short, malformed };

// Data frames write 8.0 for 8 in a column that has gaps.
inline std::string_view without_point(std::string_view text) {
    return text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0));
}

// Takes a field's JSON pointer, as in /placement/0/host, and its value as text. A whole number has no point.
using OnField = std::function<void(std::string_view pointer, std::string_view value)>;

// Visits each string, number and boolean of one JSON value. Building no tree makes it several times faster.
JsonEnding for_each_field(std::string_view json, const OnField& on_field);

}  // namespace fabmark
