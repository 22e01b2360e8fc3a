// Any bytes, as a results file or a log, are refused with an Error or give sound figures.

#include <cmath>
#include <cstdlib>

#include "util/error.hpp"
#include "util/import/read_results.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace fabmark;
    std::istringstream stream(std::string(data, data + size));
    try {
        const Results results = read_results(stream, "input");
        for (const Series& series : results.series) {
            for (const Reading& reading : series.readings) {
                if (reading.run >= results.runs.size() || !std::isfinite(reading.figure) || reading.figure < 0) {
                    std::abort();
                }
            }
        }
    } catch (const Error& error) {
        if (!std::string_view(error.what()).starts_with("input")) {
            std::abort();
        }
    }
    return 0;
}
