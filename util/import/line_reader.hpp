#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "util/import/stored.hpp"

namespace fabmark {

// The file that is being read, and where in it.
struct Input {
    Results& results;
    std::string name;
    std::uint64_t line = 0;

    [[nodiscard]] std::string place() const;

    // The present line is left out.
    void warn(const std::string& what) const { results.warn(place(), what); }
};

// Reads one format. Its errors need not name the file or the line.
class LineReader {
  public:
    virtual ~LineReader() = default;

    virtual void read(std::string_view line) = 0;
    virtual void finish() {}
};

// Of the whole text. A figure is never negative, and none is so large that arithmetic on it could overflow.
std::optional<double> figure_in(std::string_view text);
std::optional<std::uint64_t> count_in(std::string_view text);

}  // namespace fabmark
