#pragma once

#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace fabmark {

template <class... Parts>
std::string concat(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

template <class Items>
std::string join(const Items& items, std::string_view separator) {
    std::ostringstream text;
    std::string_view before;
    for (const auto& item : items) {
        text << before << item;
        before = separator;
    }
    return text.str();
}

// Keeps empty fields, so "a,,b" has three.
std::vector<std::string> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string fixed(double value, int decimals = 2);

// "1 rank", "2 ranks".
std::string counted(std::uint64_t count, std::string_view noun);

// "node1, node2, node3 and 5 more".
std::string some_of(const std::vector<std::string>& names, std::size_t shown, std::string_view separator = ", ");

// `format` is that of strftime().
std::string utc_now(const char* format = "%FT%TZ");

// Of the whole text. A figure is never negative, and none is so large that arithmetic on it could overflow.
std::optional<double> figure_in(std::string_view text);
std::optional<std::uint64_t> count_in(std::string_view text);

// Escapes control characters, so that a user's text cannot start a line or steer a terminal.
std::string printable(std::string_view text);

// A user's text inside a message: printable, in quotes, and cut short if it is long.
std::string quote(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

}  // namespace fabmark
