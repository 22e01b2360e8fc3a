#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "mpi/runtime/api.hpp"
#include "tests/preload/intercept.hpp"

// What intercept.cpp needs from faults.cpp.
namespace fabmark::testing {

struct Region {
    const void* buffer;
    MPI_Aint offset_bytes;
    MPI_Count count;
    MPI_Datatype type;
};

// One operation, from its start to its completion.
struct Transfer {
    Call call;
    std::vector<Region> sent{};
    std::vector<Region> received{};
    std::vector<std::vector<std::byte>> before{};  // what the received regions held
    int starts = 0;
};

void record(Call call);
void begin(Transfer& transfer);
void complete(Transfer& transfer);

// Whether this rank has a fault of that kind.
bool has_fault(const std::string& kind);

}  // namespace fabmark::testing
