#include "util/text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <ctime>
#include <iomanip>
#include <span>

namespace fabmark {
namespace {

template <class Number>
std::optional<Number> number_in(std::string_view text) {
    Number value{};
    const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
    const auto size = static_cast<double>(value);
    const bool is_sane = size == 0 || (size >= 1e-30 && size <= 1e18);
    return read.ec == std::errc{} && read.ptr == text.data() + text.size() && is_sane ? std::optional(value)
                                                                                      : std::nullopt;
}

}  // namespace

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

std::string some_of(const std::vector<std::string>& names, std::size_t shown, std::string_view separator) {
    const std::string first = join(std::span(names).first(std::min(shown, names.size())), separator);
    return names.size() <= shown ? first : concat(first, " and ", names.size() - shown, " more");
}

std::string utc_now(const char* format) {
    const std::time_t seconds = std::time(nullptr);
    std::tm parts{};
    return concat(std::put_time(gmtime_r(&seconds, &parts), format));
}

std::optional<double> figure_in(std::string_view text) { return number_in<double>(text); }

std::optional<std::uint64_t> count_in(std::string_view text) { return number_in<std::uint64_t>(text); }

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
