#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include "util/result/perf_row.hpp"

namespace fabmark::perf {

// The file of -J. It is whole JSON after each row, so a killed job keeps its rows.
class JsonFile {
  public:
    // Keeps a file that exists, and takes the first free name among NAME.0, NAME.1 and so on.
    JsonFile(const Options& options, const Opening& opening);

    [[nodiscard]] const std::string& path() const { return path_; }

    void add(const TableRow& row);
    void end(const Closing& closing);

  private:
    // Writes `text` over the last ending, and then a new ending.
    void write(const std::string& text, const std::string& ending);

    const Options& options_;
    std::string path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
    std::uint64_t kept_bytes_ = 0;
    bool has_rows_ = false;
};

}  // namespace fabmark::perf
