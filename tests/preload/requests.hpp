#pragma once

#include "tests/preload/faults.hpp"

// The three ways in which an intercepted call runs.
namespace fabmark::testing {

// Remembers the transfer until its request completes or, if it is persistent, is freed. Returns `status`.
int track(Transfer transfer, const MPI_Request* request, int status);

template <class Call>
int blocking(Transfer transfer, Call call) {
    begin(transfer);
    const int status = call();
    complete(transfer);
    return status;
}

template <class Call>
int posted(Transfer transfer, const MPI_Request* request, Call call) {
    begin(transfer);
    const int status = call();
    return track(std::move(transfer), request, status);
}

}  // namespace fabmark::testing
