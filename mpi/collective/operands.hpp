#pragma once

#include "mpi/runtime/api.hpp"

namespace fabmark::mpi {

// The integer types of the ordinary calls, and of MPI-4's large-count calls.
struct Narrow {
    using Count = int;
    using Offset = int;
};

struct Wide {
    using Count = MPI_Count;
    using Offset = MPI_Aint;
};

// The blocks of one side, for the v and w forms.
template <class Width>
struct Blocks {
    const typename Width::Count* counts;
    const typename Width::Offset* offsets;
    const typename Width::Offset* byte_offsets;
    const MPI_Aint* addresses;  // the byte offsets again, as the neighborhood calls take them
    const MPI_Datatype* types;
};

// Every argument that some collective takes. A binding picks its own.
template <class Width>
struct Operands {
    void* send;
    void* recv;
    typename Width::Count count;       // of one block, or of the whole input of a reduction
    typename Width::Count recv_count;  // of all that this rank receives
    Blocks<Width> sent;
    Blocks<Width> received;
    MPI_Datatype type;
    MPI_Op op;
    int root;
    MPI_Comm comm;
};

}  // namespace fabmark::mpi
