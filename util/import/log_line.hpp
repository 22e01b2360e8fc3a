#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/text.hpp"

#include "util/import/line_reader.hpp"

namespace fabmark {

// A line of a log, without colours and without what launchers and log collectors put before it.
class LogLine {
  public:
    explicit LogLine(std::string_view raw);

    std::string text;  // with single spaces, and one after a leading '#'
    std::vector<std::string> words;
    std::size_t named_prefixes = 0;  // such as "node7:", which looks no different from "Elapsed:"

    [[nodiscard]] bool has(std::string_view part) const { return contains(text, part); }
    [[nodiscard]] bool starts(std::string_view part) const { return text.starts_with(part); }

    // What follows `mark`: all of it, or one word. Empty if the line has no such mark.
    [[nodiscard]] std::string rest_after(std::string_view mark) const;
    [[nodiscard]] std::string word_after(std::string_view mark) const;
};

// What a log has said that bears on its next table, whichever suite prints it.
struct LogContext {
    const Input& input;
    std::string given_benchmark;
    std::string mentioned_program{};  // as in a command that a script has echoed
    StoredRun run{};
    Traits traits{};

    // Adds a launch with what is known by now, and starts afresh.
    std::size_t take_run(Traits& into);
};

// The last digit's worth in a number such as "12.30" or "1.2e+07".
double step_of(std::string_view number);

}  // namespace fabmark
