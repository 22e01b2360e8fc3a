#include "util/options/values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <numeric>
#include <optional>

namespace fabmark {
namespace {

// Takes a number off the front of `text`.
std::optional<double> take_real(std::string_view& text) {
    double value = 0;
    const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
    if (read.ec != std::errc{} || !std::isfinite(value)) {
        return std::nullopt;
    }
    text.remove_prefix(static_cast<std::size_t>(read.ptr - text.data()));
    return value;
}

std::optional<double> factor_of(const std::string& suffix) {
    if (suffix.empty() || suffix == "b") {
        return 1;
    }
    const std::size_t power = std::string_view("kmgt").find(suffix[0]);
    const std::string rest = suffix.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "i" || rest == "ib")) {
        return std::nullopt;
    }
    return std::ldexp(1, 10 * static_cast<int>(power + 1));
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
            diagonal = std::exchange(row[j], best);
        }
    }
    return row.back();
}

}  // namespace

std::uint64_t parse_number(std::string_view text, std::uint64_t least, std::uint64_t most) {
    std::string_view rest = trim(text);
    const auto number = take_real(rest);
    const auto factor = factor_of(lower(trim(rest)));
    const double value = number && factor ? *number * *factor : -1;
    if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most)) {
        throw Error("expected a whole number from ", least, " to ", most, ", not ", quote(text));
    }
    return static_cast<std::uint64_t>(value);
}

double parse_real(std::string_view text, double least, double most) {
    std::string_view rest = trim(text);
    const auto value = take_real(rest);
    if (!value || !rest.empty() || *value < least || *value > most) {
        throw Error("expected a number from ", std::setprecision(15), least, " to ", most, ", not ", quote(text));
    }
    return *value + 0.0;  // -0 would be printed with its sign
}

std::string nearest_word(std::string_view word, const std::vector<std::string>& candidates) {
    std::string nearest;
    std::size_t least = std::min<std::size_t>(word.size() / 3 + 1, 4);
    for (const std::string& candidate : candidates) {
        const std::size_t distance = edit_distance(lower(word), candidate);
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

}  // namespace fabmark
