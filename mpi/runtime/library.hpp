#pragma once

#include <functional>
#include <optional>
#include <string>

#include "mpi/runtime/api.hpp"

namespace fabmark {
class Watchdog;
}

namespace fabmark::mpi {

struct Startup {
    std::string program;
    double watchdog_s = 0;
    bool sessions = false;
    bool threads = false;  // MPI_THREAD_MULTIPLE
    int failure_status = 1;

    // Runs under the watchdog, before MPI starts.
    std::function<void()> before_start{};
};

// MPI between its start and its end.
struct Library {
    MPI_Comm comm = MPI_COMM_NULL;  // all ranks
    int rank = 0;
    int size = 1;
    std::string host{};
    double start_s = 0;  // how long starting took on this rank
    Watchdog* watchdog = nullptr;
};

// Starts MPI, runs `body` under the watchdog, ends MPI, and returns the exit status. An Error on all ranks is printed
// once; one on a single rank aborts the job. So does any failed MPI call, which is why none is checked.
int run_with_mpi(const Startup& startup, const std::function<int(const Library&)>& body);

// Gives a window the same handling of errors.
void abort_on_errors(MPI_Win window);

// Prints the message, and ends the whole job from one rank. The usual status is the Startup's.
[[noreturn]] void abort_job(const std::string& message, std::optional<int> status = {});

// The first line of the library's own description.
std::string library_version();

// False while a single rank unwinds towards abort_job(), when a collective destructor would hang.
bool may_communicate();

}  // namespace fabmark::mpi
