#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <iomanip>
#include <map>

#include "tests/support/errors.hpp"
#include "util/import/read_results.hpp"
#include "util/text.hpp"

// Logs and results with made-up figures.
namespace fabmark::testing {

inline Results read_text(const std::string& text, const std::string& name = "file") {
    std::istringstream stream(text);
    return read_results(stream, name);
}

inline std::string fixture(const std::string& name) { return source_folder() / "tests/command/fixtures" / name; }

inline std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
    for (std::size_t at = text.find(old_part); at != std::string::npos;
         at = text.find(old_part, at + new_part.size())) {
        text.replace(at, old_part.size(), new_part);
    }
    return text;
}

// Lines may be broken anywhere in what the commands print.
inline void expect_words(const std::string& text, const Words& parts) {
    const std::string flat = join(words_of(text), " ");
    for (const std::string& part : parts) {
        EXPECT_NE(flat.find(part), std::string::npos) << "no '" << part << "' in:\n" << text;
    }
}

// `fabmark WORDS FILE...`, on files with these texts.
inline Outcome fabmark_on(const std::string& words, const Words& texts) {
    TempFolder folder;
    Words command = words_of("fabmark " + words);
    for (const std::string& text : texts) {
        command.push_back(folder.write(concat("file", command.size()), text));
    }
    return run(command);
}

inline void expect_answer(const Outcome& outcome, int status, const Words& parts) {
    EXPECT_EQ(outcome.status, status) << outcome;
    expect_words(outcome.out + outcome.err, parts);
}

struct NcclSample {
    std::string program = "all_reduce";
    int ranks = 2;
    int nodes = 2;
    std::string gpu = "NVIDIA GB10";
    std::map<std::uint64_t, double> busbw_gbps{};
    std::string library = "22809";
    std::string info{};

    [[nodiscard]] std::string log() const {
        std::string text = concat("# nccl-tests version 2.18.2 nccl-headers=", library, " nccl-library=", library,
                                  "\n# Collective test starting: ", program, "_perf\n# Using devices\n");
        for (int rank = 0; rank < ranks; ++rank) {
            text += concat("#  Rank ", rank, " Group  0 Pid 7 on n", rank * nodes / ranks, " device 0 [0000:01:00] ",
                           gpu, '\n');
        }
        text += info + "#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
        const double factor = (program == "all_reduce" ? 2.0 : 1.0) * (ranks - 1) / ranks;
        for (const auto& [bytes, busbw] : busbw_gbps) {
            const std::string half = concat("  ", fixed(static_cast<double>(bytes) * factor / busbw / 1e3), "  ",
                                            fixed(busbw / factor), "  ", fixed(busbw), "  0");
            text += concat("  ", bytes, "  ", bytes / 4, "  float  ", program == "all_reduce" ? "sum" : "none", "  -1",
                           half, half, '\n');
        }
        return text + "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 1\n";
    }
};

// One launch of osu_latency, with a figure for each of the sizes 1, 2, 4 and so on.
inline std::string latency_launch(const std::vector<double>& latencies_us, const std::string& more = "") {
    std::string text = concat(R"({"record":"run","schema":1,"ranks":2,"nodes":1)", more, "}\n");
    for (std::size_t i = 0; i < latencies_us.size(); ++i) {
        text += concat(R"({"record":"result","benchmark":"osu_latency","bytes":)", 1UL << i,
                       R"(,"latency_us":{"mean":)", latencies_us[i], R"(},"validation":"pass"})", '\n');
    }
    return text + R"({"record":"end","status":"ok"})" + '\n';
}

}  // namespace fabmark::testing
