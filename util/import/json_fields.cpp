#include "util/import/json_fields.hpp"

#include <nlohmann/json.hpp>

#include "util/error.hpp"
#include "util/limits.hpp"

namespace fabmark {
namespace {

// The events of nlohmann's SAX interface. Each returns whether to go on.
class Flattener {
  public:
    Flattener(const OnField& on_field, std::size_t length) : on_field_(on_field), length_(length) {}

    bool null() { return next_element(); }
    bool boolean(bool value) { return field(value ? "true" : "false"); }
    bool number_integer(std::int64_t value) { return field(std::to_string(value)); }
    bool number_unsigned(std::uint64_t value) { return field(std::to_string(value)); }
    bool number_float(double /*value*/, const std::string& text) { return field(without_point(text)); }
    bool string(const std::string& text) { return field(text); }
    static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }

    bool start_object(std::size_t /*size*/) { return enter(false); }
    bool start_array(std::size_t /*size*/) { return enter(true); }
    bool end_object() { return leave(); }
    bool end_array() { return leave(); }

    bool key(const std::string& name) {
        pointer_.resize(levels_.back().pointer_length);
        pointer_ += '/';
        pointer_ += name;
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/, const std::exception& /*error*/) {
        ending = position > length_ ? JsonEnding::cut_short : JsonEnding::malformed;
        return false;
    }

    JsonEnding ending = JsonEnding::malformed;

  private:
    struct Level {
        std::size_t pointer_length;
        bool is_array;
        std::size_t elements = 0;
    };

    bool next_element() {
        return levels_.empty() || !levels_.back().is_array || key(std::to_string(levels_.back().elements++));
    }

    bool field(std::string_view value) {
        next_element();
        on_field_(pointer_, value);
        return true;
    }

    bool enter(bool is_array) {
        next_element();
        levels_.push_back({pointer_.size(), is_array});
        if (levels_.size() > limits::nesting) {
            throw Error("values may be nested at most ", limits::nesting, " deep");
        }
        return true;
    }

    bool leave() {
        levels_.pop_back();
        return true;
    }

    const OnField& on_field_;
    std::size_t length_;
    std::string pointer_;
    std::vector<Level> levels_;
};

}  // namespace

// Inlining the lexer saves a quarter of the time.
[[gnu::flatten]] JsonEnding for_each_field(std::string_view json, const OnField& on_field) {
    Flattener flattener(on_field, json.size());
    const bool is_whole = nlohmann::json::sax_parse(json.data(), json.data() + json.size(), &flattener);
    return is_whole ? JsonEnding::whole : flattener.ending;
}

}  // namespace fabmark
