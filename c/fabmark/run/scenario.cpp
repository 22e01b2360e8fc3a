#include "c/fabmark/run/scenario.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "c/fabmark/common/layout.hpp"
#include "util/limits.hpp"
#include "util/options/text_file.hpp"
#include "util/options/values.hpp"

namespace fabmark::command {
namespace {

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

class ScenarioReader {
  public:
    explicit ScenarioReader(const Words& test_folders) : test_folders_(test_folders) {}

    Scenario read(const TomlValue& file) {
        if (file.find("Tests") != nullptr) {
            leave_unused(file, {"name", "Tests"}, {"pre_test", "post_test", "sol_path", "job_status_check", "reports"});
            for (const TomlValue& entry : file.at("Tests").each()) {
                read_cloudai_entry(entry);
            }
        } else if (file.find("test_template_name") != nullptr) {
            read_cloudai_test(
                file,
                Combinations({.place = file.place, .id = file.find("name") == nullptr ? "" : file.at("name").text()}),
                {});
        } else {
            file.require_keys_among({"test", "Tests", "test_template_name"});
            for (const TomlValue& entry : file.at("test").each()) {
                read_own_test(entry);
            }
        }
        for (const auto& [key, place] : unused_) {
            scenario_.notes.push_back(concat(place, ": ", printable(key), " is left unused."));
        }
        return std::move(scenario_);
    }

  private:
    void add(const Combinations& combinations, const TomlValue& entry) {
        if (scenario_.wishes.size() + combinations.wishes.size() > limits::tests_in_a_run) {
            entry.refuse("the scenario has more than the limit of ", limits::tests_in_a_run, " tests");
        }
        scenario_.wishes.insert(scenario_.wishes.end(), combinations.wishes.begin(), combinations.wishes.end());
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

    void read_own_test(const TomlValue& entry) {
        entry.require_keys_among({"name", "id", "buffers", "nodes", "time_limit", "options", "env"});
        Combinations all({.place = entry.at("name").place});
        for (const TomlValue& field : entry.fields()) {
            if (field.key == "name" || field.key == "id") {
                all.vary(field,
                         [](Wish& wish, const TomlValue& v) { (v.key == "id" ? wish.id : wish.name) = v.text(); });
            } else if (field.key == "buffers") {
                all.vary(field, [](Wish& wish, const TomlValue& v) { wish.arguments = words_in(v.text()); });
            } else if (field.key == "options") {
                std::for_each(field.fields().begin(), field.items.end(),
                              [&](const TomlValue& option) { all.vary_option(option); });
            } else if (field.key == "env") {
                read_environment(field, all);
            } else {
                field.key == "nodes" ? all.vary_nodes(field) : all.limit_time(field);
            }
        }
        add(all, entry);
    }

    void leave_unused(const TomlValue& table, Words used, const Words& unused) {
        used.insert(used.end(), unused.begin(), unused.end());
        table.require_keys_among(used);
        for (const std::string& key : unused) {
            if (const TomlValue* value = table.find(key)) {
                unused_.emplace(key, value->place);
            }
        }
    }

    const TomlValue& find_test(const TomlValue& name) {
        if (!has_searched_) {
            has_searched_ = true;
            for (const std::string& folder : test_folders_) {
                add_tests_in(folder);
            }
        }
        const auto found = tests_.find(name.text());
        if (found == tests_.end()) {
            name.refuse("no test is named ", quote(name.text()), " in ", printable(join(test_folders_, " or ")),
                        "; name its folder with --tests-dir",
                        unreadable_.empty() ? "" : ". One file there cannot be read: " + unreadable_);
        }
        return found->second;
    }

    void add_tests_in(const std::string& folder) {
        std::error_code absent;
        for (const auto& path :
             std::set<std::filesystem::path>(std::filesystem::directory_iterator(folder, absent), {})) {
            try {
                if (path.extension() == ".toml") {
                    TomlValue test = parse_toml(read_text_file(path), path);
                    if (test.find("test_template_name") != nullptr) {
                        const std::string name = test.at("name").text();
                        tests_.emplace(name, std::move(test));
                    }
                }
            } catch (const Error& error) {
                unreadable_ = error.what();
            }
        }
    }

    // A scenario's keys replace those of the test that it names, and within a table key by key.
    static void overlay(TomlValue& base, const TomlValue& changes) {
        for (const TomlValue& change : changes.fields()) {
            const auto old = std::find_if(base.items.begin(), base.items.end(),
                                          [&](const TomlValue& v) { return v.key == change.key; });
            if (old == base.items.end()) {
                base.items.push_back(change);
            } else if (old->kind == TomlValue::Kind::table && change.kind == TomlValue::Kind::table) {
                overlay(*old, change);
            } else {
                *old = change;
            }
        }
    }

    void read_cloudai_entry(const TomlValue& entry) {
        TomlValue test = entry.find("test_name") == nullptr ? entry : find_test(entry.at("test_name"));
        overlay(test, entry);
        Combinations all({.place = entry.place, .id = entry.at("id").text()});
        if (const TomlValue* nodes = entry.find("num_nodes")) {
            all.vary_nodes(*nodes);
        }
        if (const TomlValue* limit = entry.find("time_limit")) {
            all.limit_time(*limit);
        }
        if (const TomlValue* count = entry.find("iterations")) {
            TomlValue rounds{count->key, count->place, TomlValue::Kind::list};
            rounds.items.resize(count->count(1, limits::tests_in_a_run));
            all.vary(rounds, [](Wish&, const TomlValue&) {});
        }
        read_cloudai_test(test, std::move(all), {"id", "test_name", "num_nodes", "time_limit", "iterations"});
    }

    void read_cloudai_test(const TomlValue& test, Combinations all, Words used) {
        const std::string& kind = test.at("test_template_name").text();
        if (kind != "NcclTest") {
            scenario_.wishes.push_back(
                {.name = printable(kind), .id = all.wishes[0].id, .obstacle = "Fabmark runs only CloudAI's NcclTest"});
            return;
        }
        used.insert(used.end(),
                    {"name", "description", "test_template_name", "cmd_args", "extra_cmd_args", "extra_env_vars"});
        leave_unused(
            test, used,
            {"nodes", "exclude_nodes", "weight", "sol", "ideal_perf", "dependencies", "extra_srun_args",
             "dse_excluded_args", "extra_container_mounts", "git_repos", "nsys", "predictor", "training_report",
             "env_params", "agent", "agent_steps", "agent_metrics", "agent_reward_function", "agent_config"});
        // CloudAI's defaults, where they are not those of nccl-tests or of `fabmark run`.
        for (Wish& wish : all.wishes) {
            wish.name = "all_reduce_perf";
            wish.choices = {{"warmup_iters", "5", test.place}, {"minbytes", "32M", test.place}};
        }
        static const std::set<std::string> own_fields{"docker_image_url", "use_deepep_matrix",
                                                      "alltoallv_matrix_container_path", "min_busbw"};
        for (const TomlValue& field : fields_of(test, "cmd_args")) {
            if (own_fields.contains(field.key)) {
                unused_.emplace(field.key, field.place);
            } else if (field.key == "subtest_name") {
                all.vary(field, [](Wish& wish, const TomlValue& v) {
                    std::tie(wish.name, wish.place) = std::tie(v.text(), v.place);
                });
            } else {
                all.vary_option(field);
            }
        }
        for (const TomlValue& field : fields_of(test, "extra_cmd_args")) {
            all.vary(field, [](Wish& wish, const TomlValue& v) {
                const Words words = words_in(concat(v.key, ' ', v.text()));
                wish.arguments.insert(wish.arguments.end(), words.begin(), words.end());
            });
        }
        if (const TomlValue* variables = test.find("extra_env_vars")) {
            read_environment(*variables, all);
        }
        add(all, test);
    }

    static std::vector<TomlValue> fields_of(const TomlValue& test, const char* table) {
        return test.find(table) == nullptr ? std::vector<TomlValue>{} : test.at(table).fields();
    }

    const Words& test_folders_;
    bool has_searched_ = false;
    std::map<std::string, TomlValue> tests_;
    std::string unreadable_;
    std::map<std::string, std::string> unused_;  // each key's first place
    Scenario scenario_;
};

}  // namespace

double parse_time_limit_s(const std::string& text) {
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

Scenario read_scenario(const TomlValue& file, const Words& test_folders) {
    return ScenarioReader(test_folders).read(file);
}

}  // namespace fabmark::command
