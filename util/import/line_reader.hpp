#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "util/import/stored.hpp"
#include "util/text.hpp"

namespace fabmark {

// The file that is being read, and where in it.
struct Input {
    Results& results;
    std::string name;
    std::uint64_t line = 0;

    [[nodiscard]] std::string place() const { return concat(printable(name), ':', line); }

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

}  // namespace fabmark
