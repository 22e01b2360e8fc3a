#pragma once

#include <string>
#include <vector>

#include "mpi/runtime/program.hpp"
#include "tests/preload/intercept.hpp"
#include "util/measure/case.hpp"

// Runs many programs in one launch, under the intercepting layer. All ranks run the same tests.
namespace fabmark::testing {

struct Ran {
    bool passed;
    std::vector<Call> calls;
    bool was_struck;  // on any rank
    Work work;        // of the last row; only on rank 0

    [[nodiscard]] std::vector<Call> named(const std::string& name) const;

    // Those that send or receive something.
    [[nodiscard]] std::vector<Call> with_data() const;
};

int own_rank();
int job_size();

// Those that can run in a job of this size. Each rank poses as a node of its own.
std::vector<mpi::Program> runnable_programs();

// Two ranks make no grid, so there a neighborhood is the other rank.
Ran run_here(const mpi::Program& program, const std::string& arguments, const Fault& fault = {});
Ran run_here(const std::string& name, const std::string& arguments, const Fault& fault = {});

bool takes_option(const mpi::Program& program, unsigned group);
bool is_runnable(const std::string& name);

// A file with this text, which lives until the tests end.
std::string file_with(const std::string& text);

}  // namespace fabmark::testing
