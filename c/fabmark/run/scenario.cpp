#include "c/fabmark/run/scenario.hpp"

#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/run/scenario_draft.hpp"
#include "util/options/values.hpp"

namespace fabmark::command {
namespace {

void read_own_test(const TomlValue& entry, ScenarioDraft& draft) {
    entry.require_keys_among({"name", "id", "buffers", "nodes", "time_limit", "options", "env"});
    Combinations all({.place = entry.at("name").place});
    for (const TomlValue& field : entry.fields()) {
        if (field.key == "name" || field.key == "id") {
            all.vary(field, [](Wish& wish, const TomlValue& v) { (v.key == "id" ? wish.id : wish.name) = v.text(); });
        } else if (field.key == "buffers") {
            all.vary(field, [](Wish& wish, const TomlValue& v) { wish.arguments = words_in(v.text()); });
        } else if (field.key == "options") {
            std::for_each(field.fields().begin(), field.items.end(),
                          [&](const TomlValue& option) { all.vary_option(option); });
        } else if (field.key == "env") {
            draft.read_environment(field, all);
        } else {
            field.key == "nodes" ? all.vary_nodes(field) : all.limit_time(field);
        }
    }
    draft.add(all, entry);
}

}  // namespace

Scenario read_scenario(const TomlValue& file, const Words& test_folders) {
    ScenarioDraft draft;
    if (!read_cloudai(file, test_folders, draft)) {
        file.require_keys_among({"test", "Tests", "test_template_name"});
        for (const TomlValue& entry : file.at("test").each()) {
            read_own_test(entry, draft);
        }
    }
    return draft.finish();
}

}  // namespace fabmark::command
