#include "util/text.hpp"

#include <algorithm>
#include <cctype>
#include <iomanip>

namespace fabmark {

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> fields;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        fields.emplace_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    fields.emplace_back(text);
    return fields;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
    std::string result(text);
    std::transform(text.begin(), text.end(), result.begin(), [](unsigned char c) { return std::tolower(c); });
    return result;
}

std::string upper(std::string_view text) {
    std::string result(text);
    std::transform(text.begin(), text.end(), result.begin(), [](unsigned char c) { return std::toupper(c); });
    return result;
}

std::string fixed(double value, int decimals) { return concat(std::fixed, std::setprecision(decimals), value); }

std::string counted(std::uint64_t count, std::string_view noun) {
    return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
    std::string result;
    for (const char c : text) {
        const int code = static_cast<unsigned char>(c);
        if (std::iscntrl(code) != 0) {
            result += concat("\\x", std::hex, std::setw(2), std::setfill('0'), code);
        } else {
            result += c;
        }
    }
    return result;
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 200;
    return concat('\'', printable(text.substr(0, longest)), text.size() > longest ? "...'" : "'");
}

}  // namespace fabmark
