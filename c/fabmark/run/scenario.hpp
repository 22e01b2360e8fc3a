#pragma once

#include "c/fabmark/run/wish.hpp"
#include "util/options/toml_file.hpp"

namespace fabmark::command {

struct Scenario {
    std::vector<Wish> wishes;  // a sweep gives one for each combination of its values
    Words notes;               // on the keys that are left unused
};

// Fabmark's own form, or a test or a scenario of CloudAI. `test_folders` hold the tests that one of the latter names.
Scenario read_scenario(const TomlValue& file, const Words& test_folders);

}  // namespace fabmark::command
