#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/error.hpp"

namespace fabmark {

// A value of a TOML file that knows where it stands, so that every error can name the file and the line.
struct TomlValue {
    enum class Kind : std::uint8_t { text, boolean, list, table };  // numbers are text too

    std::string key;
    std::string place;  // "file:line"
    Kind kind = Kind::table;
    std::string content{};
    std::vector<TomlValue> items{};  // in the order of the file

    template <class... Parts>
    [[noreturn]] void refuse(const Parts&... parts) const {
        throw Error(place, ": ", parts...);
    }

    // Each throws if the value is of another kind.
    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] double number(double least, double most) const;
    [[nodiscard]] std::uint64_t count(std::uint64_t least, std::uint64_t most) const;
    [[nodiscard]] const std::vector<TomlValue>& fields() const;

    // The items of a list, or else the value alone.
    [[nodiscard]] std::vector<TomlValue> each() const;

    // Null if the table has no such key, where at() throws.
    [[nodiscard]] const TomlValue* find(const std::string& name) const;
    [[nodiscard]] const TomlValue& at(const std::string& name) const;

    void require_keys_among(const std::vector<std::string>& known) const;
};

TomlValue parse_toml(const std::string& text, const std::string& name);

}  // namespace fabmark
