#include "util/import/line_reader.hpp"

#include <charconv>

#include "util/text.hpp"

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

std::string Input::place() const { return concat(printable(name), ':', line); }

std::optional<double> figure_in(std::string_view text) { return number_in<double>(text); }

std::optional<std::uint64_t> count_in(std::string_view text) { return number_in<std::uint64_t>(text); }

}  // namespace fabmark
