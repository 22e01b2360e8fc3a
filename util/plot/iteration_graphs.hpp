#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/options/options.hpp"
#include "util/result/row.hpp"

namespace fabmark {

// OMB's -G: for each size, the figure of every iteration.
class IterationGraphs {
  public:
    // Throws if the graphs that the options ask for could not be drawn or saved.
    IterationGraphs(std::string program, const Options& options);

    void add(const Row& row);

    // Writes the files into the working folder, and returns the plots for the terminal as '#' lines.
    [[nodiscard]] std::string finish() const;

  private:
    struct Graph {
        std::string name;  // the size, and what else tells it from other rows
        std::uint64_t bytes;
        double mean;
        std::string points;  // lines of iteration, size and figure
    };

    struct Page {
        std::string file;
        std::string script;
    };

    [[nodiscard]] std::string plot(const Graph& graph) const;
    [[nodiscard]] std::vector<Page> pages() const;

    std::string program_;
    const Options& options_;
    const char* unit_ = "";
    std::vector<Graph> graphs_;
};

}  // namespace fabmark
