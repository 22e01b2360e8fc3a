// Any bytes, as a results file or a log, are refused with an Error or give sound figures and accounts.

#include <cmath>
#include <cstdlib>

#include "c/fabmark/common/topic.hpp"
#include "util/error.hpp"
#include "util/import/read_results.hpp"
#include "util/plot/gnuplot.hpp"

// In place of the library's, as on a node that lacks the program.
std::string fabmark::run_gnuplot(const std::string& /*script*/) { throw Error("no gnuplot"); }

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace fabmark;
    std::istringstream stream(std::string(data, data + size));
    try {
        const Results results = read_results(stream, "input", "", command::topic_readers());
        for (const Series& series : results.series) {
            for (const Reading& reading : series.readings) {
                if (reading.run >= results.runs.size() || !std::isfinite(reading.figure) || reading.figure < 0) {
                    std::abort();
                }
            }
        }
        static const command::Hints hints;
        for (const command::Occasion& occasion : command::occasions_in(results, hints)) {
            if (command::text_of(occasion.account()).find('\x1b') != std::string::npos) {
                std::abort();
            }
            static_cast<void>(occasion.topic.chapter(occasion));
        }
    } catch (const Error& error) {
        if (!std::string_view(error.what()).starts_with("input")) {
            std::abort();
        }
    }
    return 0;
}
