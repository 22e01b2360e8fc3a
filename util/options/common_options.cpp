#include "util/options/common_options.hpp"

#include "util/limits.hpp"
#include "util/options/values.hpp"

namespace fabmark {

std::vector<Option> common_option_table(CommonOptions& options) {
    return {
        {0, "results", "FILE", "Append the results to FILE: JSON Lines, or CSV if its name ends in .csv",
         [&](const std::string& value) {
             if (value.empty() || value.starts_with('-')) {
                 throw Error("expected the name of a file");
             }
             options.results_path = value;
         }},
        {0, "label", "TEXT", "Store TEXT with the results",
         [&](const std::string& value) {
             if (value.size() > limits::label_bytes) {
                 throw Error("a label may have at most ", limits::label_bytes, " bytes");
             }
             options.label = value;
         }},
        {0, "no-check", "", "Do not check the data", [&](const std::string&) { options.check = false; }},
        {0, "watchdog", "SECONDS",
         concat("End the job after this long without progress; 0 waits for ever (default ", options.watchdog_s, ")"),
         [&](const std::string& value) { options.watchdog_s = parse_real(value, 0, limits::watchdog_seconds); }},
    };
}

}  // namespace fabmark
