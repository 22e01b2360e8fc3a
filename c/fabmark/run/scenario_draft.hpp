#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "c/fabmark/run/scenario.hpp"
#include "util/limits.hpp"
#include "util/options/values.hpp"
#include "util/text.hpp"

// What the readers of both forms of a scenario share.
namespace fabmark::command {

// "00:20:00", "1-12:00:00", "1:30" (hours and minutes) or "90s", as CloudAI writes a time limit.
inline double parse_time_limit_s(const std::string& text) {
    const auto count = [](const std::string& digits) {
        return static_cast<double>(parse_number(digits, 0, 1'000'000));
    };
    if (const std::size_t unit = text.empty() ? std::string::npos : std::string_view("smhdw").find(lower(text).back());
        unit != std::string::npos) {
        return parse_real(text.substr(0, text.size() - 1), 0, 1e6) * std::array{1, 60, 3600, 86400, 604800}.at(unit);
    }
    const Words days = split(text, '-');
    const Words parts = split(days.back(), ':');
    if (days.size() > 2 || parts.size() < 1 + days.size() || parts.size() > 3) {
        throw Error("expected hours, minutes and seconds");
    }
    return (days.size() == 2 ? 86400 * count(days[0]) : 0) + 3600 * count(parts[0]) + 60 * count(parts[1]) +
           (parts.size() == 3 ? count(parts[2]) : 0);
}

// The wishes that one entry of a file stands for.
class Combinations {
  public:
    explicit Combinations(Wish first) : wishes{std::move(first)} {}

    // Gives each wish each of the values, through `set`.
    void vary(const TomlValue& values, const std::function<void(Wish&, const TomlValue&)>& set) {
        const std::vector<TomlValue> each = values.each();
        if (wishes.size() * each.size() > limits::tests_in_a_run) {
            values.refuse("the sweep has more than the limit of ", limits::tests_in_a_run, " tests");
        }
        std::vector<Wish> varied;
        for (Wish& wish : wishes) {
            varied.insert(varied.end(), each.size() - 1, wish);
            varied.push_back(std::move(wish));
            for (std::size_t i = 0; i < each.size(); ++i) {
                set(varied[varied.size() - each.size() + i], each[i]);
            }
        }
        wishes = std::move(varied);
    }

    void vary_option(const TomlValue& values) {
        vary(values, [](Wish& wish, const TomlValue& v) {
            wish.choices.push_back({v.key, v.text(), v.place, v.kind == TomlValue::Kind::boolean});
        });
    }

    void vary_variable(const TomlValue& values) {
        vary(values, [](Wish& wish, const TomlValue& v) {
            if (v.key.empty() || v.key.find('=') != std::string::npos ||
                (v.key + v.text()).find('\0') != std::string::npos) {
                v.refuse(quote(v.key), " cannot be set in the environment");
            }
            wish.environment[v.key] = v.kind == TomlValue::Kind::boolean ? concat(v.text() == "true") : v.text();
        });
    }

    void vary_nodes(const TomlValue& values) {
        vary(values, [](Wish& wish, const TomlValue& v) { wish.nodes = v.count(1, limits::ranks); });
    }

    void limit_time(const TomlValue& value) {
        vary(value, [](Wish& wish, const TomlValue& v) {
            const std::string& text = v.text();
            try {
                wish.time_limit_s = parse_time_limit_s(text);
            } catch (const Error&) {
                v.refuse("expected a time limit such as \"00:20:00\" or \"90s\", not ", quote(text));
            }
        });
    }

    std::vector<Wish> wishes;
};

// A scenario while it is being read.
class ScenarioDraft {
  public:
    void add(const Combinations& combinations, const TomlValue& entry) {
        if (wishes_.size() + combinations.wishes.size() > limits::tests_in_a_run) {
            entry.refuse("the scenario has more than the limit of ", limits::tests_in_a_run, " tests");
        }
        wishes_.insert(wishes_.end(), combinations.wishes.begin(), combinations.wishes.end());
    }

    // No shell runs here, and the loader has read its variables before a test starts.
    void read_environment(const TomlValue& table, Combinations& all) {
        for (const TomlValue& variable : table.fields()) {
            const auto values = variable.each();
            const auto needs_shell = [](const TomlValue& value) {
                return value.text().find_first_of("$`") != std::string::npos;
            };
            if (variable.key.starts_with("LD_") || std::any_of(values.begin(), values.end(), needs_shell)) {
                unused_.emplace(variable.key + ", which only the shell that starts the job can set,", variable.place);
            } else {
                all.vary_variable(variable);
            }
        }
    }

    void add_obstacle(Wish wish) { wishes_.push_back(std::move(wish)); }

    void leave_unused(const std::string& key, const std::string& place) { unused_.emplace(key, place); }

    Scenario finish() {
        Words notes;
        for (const auto& [key, place] : unused_) {
            notes.push_back(concat(place, ": ", printable(key), " is left unused."));
        }
        return {std::move(wishes_), notes};
    }

  private:
    std::vector<Wish> wishes_;
    std::map<std::string, std::string> unused_;  // each key's first place
};

// Reads a test or a scenario of CloudAI. False if `file` is neither.
bool read_cloudai(const TomlValue& file, const Words& test_folders, ScenarioDraft& draft);

}  // namespace fabmark::command
