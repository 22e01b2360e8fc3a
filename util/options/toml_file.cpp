#include "util/options/toml_file.hpp"

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>
#include <iomanip>

#include "util/limits.hpp"
#include "util/options/values.hpp"

namespace fabmark {
namespace {

TomlValue convert(const toml::node& node, const std::string& key, const std::string& name, std::uint64_t depth) {
    TomlValue value{key, concat(name, ':', std::max(node.source().begin.line, 1U))};
    if (depth > limits::nesting) {
        value.refuse("values may be nested at most ", limits::nesting, " deep");
    }
    if (const toml::table* table = node.as_table()) {
        std::vector<const toml::key*> keys;
        for (const auto& entry : *table) {
            keys.push_back(&entry.first);
        }
        std::sort(keys.begin(), keys.end(), [](auto* a, auto* b) { return a->source().begin < b->source().begin; });
        for (const toml::key* entry : keys) {
            value.items.push_back(convert(*table->get(*entry), std::string(entry->str()), name, depth + 1));
        }
    } else if (const toml::array* list = node.as_array()) {
        value.kind = TomlValue::Kind::list;
        for (const toml::node& item : *list) {
            value.items.push_back(convert(item, key, name, depth + 1));
        }
    } else if (node.is_boolean()) {
        value.kind = TomlValue::Kind::boolean;
        value.content = node.value_or(false) ? "true" : "false";
    } else if (node.is_string() || node.is_number()) {
        value.kind = TomlValue::Kind::text;
        value.content = node.is_string()    ? node.value_or(std::string())
                        : node.is_integer() ? concat(node.value_or(std::int64_t{}))
                                            : concat(std::setprecision(15), node.value_or(0.0));
    } else {
        value.refuse("put the value of ", quote(key), " in quotes");
    }
    return value;
}

template <class Parse>
auto parsed(const TomlValue& value, Parse parse) {
    const std::string& text = value.text();
    try {
        return parse(text);
    } catch (const Error& error) {
        value.refuse(printable(value.key), ": ", error.what());
    }
}

}  // namespace

const std::string& TomlValue::text() const {
    if (kind == Kind::list || kind == Kind::table) {
        refuse(quote(key), " takes a single value here");
    }
    return content;
}

double TomlValue::number(double least, double most) const {
    return parsed(*this, [&](const std::string& word) { return parse_real(word, least, most); });
}

std::uint64_t TomlValue::count(std::uint64_t least, std::uint64_t most) const {
    return parsed(*this, [&](const std::string& word) { return parse_number(word, least, most); });
}

const std::vector<TomlValue>& TomlValue::fields() const {
    if (kind != Kind::table) {
        refuse(quote(key), " must be a table");
    }
    return items;
}

std::vector<TomlValue> TomlValue::each() const {
    if (kind == Kind::list && items.empty()) {
        refuse("the list ", quote(key), " is empty");
    }
    return kind == Kind::list ? items : std::vector{*this};
}

const TomlValue* TomlValue::find(const std::string& name) const {
    const auto found = std::find_if(fields().begin(), items.end(), [&](const auto& item) { return item.key == name; });
    return found == items.end() ? nullptr : &*found;
}

const TomlValue& TomlValue::at(const std::string& name) const {
    const TomlValue* value = find(name);
    if (value == nullptr) {
        refuse("the key ", name, " is missing");
    }
    return *value;
}

void TomlValue::require_keys_among(const std::vector<std::string>& known) const {
    for (const TomlValue& item : fields()) {
        if (std::find(known.begin(), known.end(), item.key) == known.end()) {
            const std::string near = nearest_word(item.key, known);
            item.refuse("unknown key ", quote(item.key),
                        near.empty() ? "; the keys here are " + join(known, ", ") : "; did you mean " + near + '?');
        }
    }
}

TomlValue parse_toml(const std::string& text, const std::string& name) {
    if (text.size() > limits::toml_bytes) {
        throw Error(printable(name), ":1: a TOML file may have at most ", limits::toml_bytes, " bytes");
    }
    // The parser follows a dotted key by recursion.
    std::uint64_t number = 0;
    for (const std::string& line : split(text, '\n')) {
        ++number;
        if (line.size() > limits::toml_line_bytes) {
            throw Error(printable(name), ':', number, ": a line may have at most ", limits::toml_line_bytes, " bytes");
        }
    }
    try {
        return convert(toml::parse(text), "", printable(name), 0);
    } catch (const toml::parse_error& error) {
        throw Error(printable(name), ':', error.source().begin.line, ": ", printable(error.description()));
    }
}

}  // namespace fabmark
