#include <filesystem>
#include <set>

#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/run/scenario_draft.hpp"
#include "util/options/text_file.hpp"

namespace fabmark::command {
namespace {

class CloudAiReader {
  public:
    CloudAiReader(const Words& test_folders, ScenarioDraft& draft) : draft_(draft), test_folders_(test_folders) {}

    bool read(const TomlValue& file) {
        if (file.find("Tests") != nullptr) {
            leave_unused(file, {"name", "Tests"}, {"pre_test", "post_test", "sol_path", "job_status_check", "reports"});
            for (const TomlValue& entry : file.at("Tests").each()) {
                read_entry(entry);
            }
            return true;
        }
        if (file.find("test_template_name") == nullptr) {
            return false;
        }
        const std::string name = file.find("name") == nullptr ? "" : file.at("name").text();
        read_test(file, Combinations({.place = file.place, .id = name}), {});
        return true;
    }

  private:
    void leave_unused(const TomlValue& table, Words used, const Words& unused) {
        used.insert(used.end(), unused.begin(), unused.end());
        table.require_keys_among(used);
        for (const std::string& key : unused) {
            if (const TomlValue* value = table.find(key)) {
                draft_.leave_unused(key, value->place);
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

    void read_entry(const TomlValue& entry) {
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
        read_test(test, std::move(all), {"id", "test_name", "num_nodes", "time_limit", "iterations"});
    }

    void read_test(const TomlValue& test, Combinations all, Words used) {
        const std::string& kind = test.at("test_template_name").text();
        if (kind != "NcclTest") {
            draft_.add_obstacle(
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
                draft_.leave_unused(field.key, field.place);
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
            draft_.read_environment(*variables, all);
        }
        draft_.add(all, test);
    }

    static std::vector<TomlValue> fields_of(const TomlValue& test, const char* table) {
        return test.find(table) == nullptr ? std::vector<TomlValue>{} : test.at(table).fields();
    }

    ScenarioDraft& draft_;
    const Words& test_folders_;
    bool has_searched_ = false;
    std::map<std::string, TomlValue> tests_;
    std::string unreadable_;
};

}  // namespace

bool read_cloudai(const TomlValue& file, const Words& test_folders, ScenarioDraft& draft) {
    return CloudAiReader(test_folders, draft).read(file);
}

}  // namespace fabmark::command
