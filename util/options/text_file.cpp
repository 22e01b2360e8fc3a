#include "util/options/text_file.hpp"

#include <iconv.h>

#include <array>
#include <fstream>
#include <utility>

#include "util/error.hpp"
#include "util/limits.hpp"
#include "util/output.hpp"

namespace fabmark {
namespace {

// Null for text that is not UTF-16. Without a byte order mark, the zero half of the first character tells.
const char* utf16_kind(std::string_view bytes) {
    if (bytes.size() < 2) {
        return nullptr;
    }
    if (bytes.starts_with("\xff\xfe") || (bytes[0] != 0 && bytes[1] == 0)) {
        return "UTF-16LE";
    }
    return bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && bytes[1] != 0) ? "UTF-16BE" : nullptr;
}

std::string to_utf8(std::string bytes, const char* encoding, const std::string& name) {
    std::string text(2 * bytes.size(), '\0');
    char* in = bytes.data();
    char* out = text.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = text.size();
    iconv_t converter = iconv_open("UTF-8", encoding);
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    if (in_left != 0) {
        throw Error(quote(name), " is not a text file; save it as UTF-8");
    }
    text.resize(text.size() - out_left);
    return text;
}

}  // namespace

std::string normalize_text(std::string bytes, const std::string& name) {
    if (const char* encoding = utf16_kind(bytes)) {
        bytes = to_utf8(std::move(bytes), encoding, name);
    }
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> replacements{
        {{"\r\n", "\n"}, {"\r", "\n"}, {"\xef\xbb\xbf", ""}, {"\xc2\xa0", " "}, {"\x1a", ""}}};
    std::string text;
    text.reserve(bytes.size());
    for (std::string_view rest = bytes; !rest.empty();) {
        std::pair<std::string_view, std::string_view> step{rest.substr(0, 1), rest.substr(0, 1)};
        for (const auto& replacement : replacements) {
            if (rest.starts_with(replacement.first)) {
                step = replacement;
                break;
            }
        }
        text += step.second;
        rest.remove_prefix(step.first.size());
    }
    return text;
}

std::string read_text_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string bytes;
    std::array<char, 65536> chunk{};
    while (file.read(chunk.data(), chunk.size()) || file.gcount() > 0) {
        bytes.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
        if (bytes.size() > limits::input_file_bytes) {
            throw Error(quote(path), " is longer than the limit of ", limits::input_file_bytes, " bytes");
        }
    }
    if (!file.eof()) {
        throw Error("cannot read ", quote(path), ": ", system_error_text());
    }
    return normalize_text(std::move(bytes), path);
}

}  // namespace fabmark
