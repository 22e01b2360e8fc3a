#pragma once

#include "util/result/records.hpp"

namespace fabmark {

// Takes the results of a program that runs as one of many in a launch, in place of a results file of its own. Only the
// program's rank 0 calls it. An Error from it ends the program on all its ranks.
class RowSink {
  public:
    virtual ~RowSink() = default;

    virtual void begin(const RunInfo& run) = 0;
    virtual void add(const ResultInfo& info, const Row& row) = 0;

    // Once a row is both stored and printed: the place to stop a program.
    virtual void after_row() {}
};

}  // namespace fabmark
