// Any bytes, as a results file or a log, are refused with an Error or give sound figures and accounts.

#include <array>
#include <cmath>
#include <cstdlib>
#include <random>

#include "c/fabmark/common/topic.hpp"
#include "util/error.hpp"
#include "util/import/read_results.hpp"
#include "util/plot/gnuplot.hpp"

// In place of the library's, as on a node that lacks the program.
std::string fabmark::run_gnuplot(const std::string& /*script*/) { throw Error("no gnuplot"); }

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

// Most changes of single bytes end at the JSON parser, so most of these move whole values and lines.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
    constexpr std::array values{"0",     "1",    "2",    "3",    "-1",      "4095",       "1e18",
                                "1e-30", "null", "true", "\"\"", "\"a,b\"", "\"\\u001b\""};
    std::mt19937 random(seed);
    if (size == 0 || random() % 4 == 0) {
        return LLVMFuzzerMutate(data, size, room);
    }
    std::string text(data, data + size);
    const bool is_line = random() % 4 == 0;
    const auto any_piece = [&] {
        const std::size_t start = text.find_first_of(is_line ? "\n" : ":[", random() % size) + 1;
        return std::pair(start, text.find_first_of(is_line ? "\n" : ",]}", start) - start);
    };
    const auto [start, length] = any_piece();
    const auto [other, other_length] = any_piece();
    const std::string fresh = is_line ? "" : values.at(random() % values.size());
    text.replace(start, length, random() % 2 == 0 ? fresh : text.substr(other, other_length));
    return text.copy(reinterpret_cast<char*>(data), room);
}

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
