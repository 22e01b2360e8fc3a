// The words of a command line, one a line.

#include <cstdlib>

#include "util/error.hpp"
#include "util/options/osu_options.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace fabmark;
    const std::string text(data, size);
    // These would read whatever file the fuzzer names; pair_file.cpp covers their contents.
    if (lower(text).find("indx") != std::string::npos || lower(text).find("graph:") != std::string::npos) {
        return 0;
    }
    const unsigned meaning_of_t = size % 2 == 0 ? takes::threads : takes::test_calls;
    const unsigned groups = ~(takes::test_calls | takes::threads | takes::forks | takes::unused_t) | meaning_of_t;
    try {
        const Options options = parse_osu_options({groups, static_cast<BufferRule>(size / 2 % 4)}, split(text, '\n'));
        if (options.min_bytes > options.max_bytes || options.types.empty() || options.window == 0 ||
            options.shape.sent(options.max_bytes) > options.shape.extent(options.max_bytes)) {
            std::abort();
        }
    } catch (const Error& error) {
        if (printable(error.what()) != error.what()) {
            std::abort();
        }
    }
    return 0;
}
