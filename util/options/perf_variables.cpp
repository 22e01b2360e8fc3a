#include "util/options/perf_variables.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <limits>

#include "util/options/perf_options.hpp"
#include "util/options/text_file.hpp"
#include "util/options/values.hpp"

namespace fabmark::perf {
namespace {

using Text = const std::string&;

constexpr double any_real = std::numeric_limits<double>::max();

Split parse_split(Text text) {
    constexpr std::array<std::pair<std::string_view, char>, 4> operations{
        {{"and", '&'}, {"or", '|'}, {"mod", '%'}, {"div", '/'}}};
    for (const auto& [word, sign] : operations) {
        if (text[0] == sign || lower(text).starts_with(word)) {
            const std::string operand = text.substr(text[0] == sign ? 1 : word.size());
            return {sign,
                    static_cast<std::uint32_t>(parse_integer(operand, sign == '%' || sign == '/' ? 1 : 0, UINT32_MAX))};
        }
    }
    throw Error("expected AND, OR, MOD or DIV, or one of & | % /, and then a number");
}

Split parse_mask(Text text) {
    return {'&', static_cast<std::uint32_t>(
                     parse_integer(lower(text).starts_with("0x") ? text : "0x" + text, 0, UINT32_MAX))};
}

}  // namespace

std::uint32_t Split::color_of(int process) const {
    const auto rank = static_cast<std::uint32_t>(process);
    switch (operation) {
        case '|':
            return rank | operand;
        case '%':
            return rank % operand;
        case '/':
            return rank / operand;
        default:
            return rank & operand;
    }
}

Variables read_variables(const std::function<const char*(const char*)>& lookup, bool with_traffic) {
    const auto read = [&](const char* name, const std::function<void(Text)>& apply) {
        const std::string value(trim(lookup(name) == nullptr ? "" : lookup(name)));
        try {
            value.empty() ? void() : apply(value);
        } catch (const Error& error) {
            throw Error(name, '=', quote(value), ": ", error.what());
        }
    };
    Variables variables;
    // Ramble always exports the mask, empty for no split.
    if (lookup("NCCL_TESTS_SPLIT_MASK") != nullptr) {
        read("NCCL_TESTS_SPLIT_MASK", [&](Text text) { variables.split = parse_mask(text); });
    } else {
        read("NCCL_TESTS_SPLIT", [&](Text text) { variables.split = parse_split(text); });
    }
    read("NCCL_TESTS_DEVICE",
         [&](Text text) { variables.first_device = static_cast<int>(parse_integer(text, 0, SHRT_MAX)); });
    read("NCCL_TESTS_MIN_BW", [&](Text text) { variables.min_busbw_gbps = parse_real(text, 0, any_real); });
    if (!with_traffic) {
        return variables;
    }

    Traffic& traffic = variables.traffic;
    std::optional<double> scale;
    read("NCCL_TESTS_ALLTOALLV_SPREAD",
         [&](Text text) { traffic.spread = std::clamp(parse_real(text, -any_real, any_real), 0.0, 1.0); });
    read("NCCL_TESTS_ALLTOALLV_PRINT_SUMMARY",
         [&](Text text) { traffic.prints_summary = parse_integer(text, 0, INT_MAX) != 0; });
    read("NCCL_TESTS_ALLTOALLV_MATRIX_SCALE", [&](Text text) { scale = parse_real(text, 0, 1e12); });
    // The first name is CloudAI's.
    for (const char* name : {"ALLTOALLV_MATRIX_FILE", "NCCL_TESTS_ALLTOALLV_MATRIX_FILE"}) {
        read(name, [&](Text path) { traffic.matrix_path = path; });
    }
    if (!traffic.matrix_path.empty()) {
        traffic.matrix = parse_matrix(read_text_file(traffic.matrix_path), traffic.matrix_path, scale.has_value());
        for (std::vector<double>& row : traffic.matrix) {
            std::transform(row.begin(), row.end(), row.begin(), [&](double cell) { return cell * scale.value_or(1); });
        }
    }
    return variables;
}

}  // namespace fabmark::perf
