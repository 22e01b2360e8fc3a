#pragma once

#include "c/fabmark/job/toolbox.hpp"
#include "c/fabmark/run/wish.hpp"

namespace fabmark::command {

struct Test {
    std::string name;
    Words words;  // its command line
    Wish wish;
    Prepared prepared{};

    // "osu_bw --window-size=16", with its id and variables. It holds no value that may be a secret.
    [[nodiscard]] std::string title() const;
    [[nodiscard]] std::string environment_text() const;
};

// Tests that can share a launch. Libraries read their variables once, and thread support slows all MPI calls.
struct Part {
    Environment environment;
    bool needs_threads = false;
    bool needs_sessions = false;
    std::vector<Test> tests{};
};

// What the command line gives to all tests, over their own options.
struct SharedOptions {
    std::vector<Choice> choices;
    Words buffer_words;
    Words arguments;
    bool check = true;
};

// Reads every test's options, so that a mistake shows before anything runs. The largest part comes first.
std::vector<Part> make_plan(const std::vector<Wish>& wishes, const SharedOptions& shared, const Toolbox& toolbox);

// Adds the tests of the other parts to the first, as skipped.
Part as_one_launch(std::vector<Part> parts);

}  // namespace fabmark::command
