#include "util/import/own_records.hpp"

#include "util/error.hpp"
#include "util/limits.hpp"

namespace fabmark {
namespace {

std::uint64_t count_of(const std::string& name, const std::string& text) {
    const auto count = count_in(text);
    return count ? *count : throw Error(name, " must be a whole number, and is ", quote(text));
}

double number_of(const std::string& name, const std::string& text) {
    const bool is_negative = text.starts_with('-');
    const auto size = figure_in(std::string_view(text).substr(is_negative ? 1 : 0));
    if (!size) {
        throw Error(name, " must be a number, and is ", quote(text));
    }
    return is_negative ? -*size : *size;
}

template <class Value>
std::vector<Value> each(const std::string& name, const std::vector<std::string>& texts,
                        Value (*read)(const std::string&, const std::string&)) {
    std::vector<Value> values;
    values.reserve(texts.size());
    for (const std::string& text : texts) {
        values.push_back(read(name, text));
    }
    return values;
}

}  // namespace

void StoredFields::take(std::string_view pointer, std::string_view value) {
    if (++value_count_ > limits::record_values) {
        throw Error("a record may have at most ", limits::record_values, " values");
    }
    pointer.remove_prefix(pointer.empty() ? 0 : 1);
    const std::string_view name = pointer.substr(0, pointer.find('/'));
    const auto known = values_.find(name);
    (known == values_.end() ? values_[std::string(name)] : known->second).emplace_back(value);
}

const std::vector<std::string>& StoredFields::texts(const std::string& name) const {
    static const std::vector<std::string> none;
    const auto found = values_.find(name);
    return found == values_.end() ? none : found->second;
}

std::string StoredFields::text(const std::string& name) const {
    const auto& values = texts(name);
    if (values.size() != 1) {
        throw Error(name, values.empty() ? " is missing" : " must be one value");
    }
    return values[0];
}

std::string StoredFields::text(const std::string& name, const std::string& if_absent) const {
    return has(name) ? text(name) : if_absent;
}

bool StoredFields::flag(const std::string& name) const {
    const std::string word = text(name, "false");
    // A data frame makes numbers of the flags in a column that has gaps.
    if (word != "true" && word != "false" && word != "1" && word != "0") {
        throw Error(name, " must be true or false, and is ", quote(word));
    }
    return word == "true" || word == "1";
}

std::uint64_t StoredFields::count(const std::string& name) const { return count_of(name, text(name)); }

double StoredFields::number(const std::string& name) const { return number_of(name, text(name)); }

double StoredFields::number(const std::string& name, double if_absent) const {
    return has(name) ? number(name) : if_absent;
}

std::vector<std::uint64_t> StoredFields::counts(const std::string& name) const {
    return each(name, texts(name), count_of);
}

std::vector<double> StoredFields::numbers(const std::string& name) const { return each(name, texts(name), number_of); }

}  // namespace fabmark
