// What each collective sends and receives according to the MPI standard, written apart from Fabmark's patterns.

#include <numeric>

#include "tests/preload/requests.hpp"

using namespace fabmark::testing;

namespace {

using Regions = std::vector<Region>;

int size_of(MPI_Comm comm) {
    int size = 0;
    PMPI_Comm_size(comm, &size);
    return size;
}

int rank_in(MPI_Comm comm) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    return rank;
}

int degree(MPI_Comm comm, bool outgoing) {
    int in = 0;
    int out = 0;
    int weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
    return outgoing ? out : in;
}

MPI_Aint extent_of(MPI_Datatype type) {
    MPI_Aint start = 0;
    MPI_Aint extent = 0;
    PMPI_Type_get_extent(type, &start, &extent);
    return extent;
}

template <class Block>
Regions each(const void* buffer, int blocks, Block block) {
    Regions regions;
    for (int i = 0; i < blocks && buffer != MPI_IN_PLACE; ++i) {
        regions.push_back(block(i));
    }
    return regions;
}

Regions even(const void* buffer, int count, MPI_Datatype type, int blocks = 1) {
    return each(buffer, blocks, [&](int i) { return Region{buffer, extent_of(type) * i * count, count, type}; });
}

Regions uneven(const void* buffer, const int* counts, const int* offsets, MPI_Datatype type, int blocks) {
    return each(buffer, blocks, [&](int i) { return Region{buffer, offsets[i] * extent_of(type), counts[i], type}; });
}

template <class Offset>
Regions typed(const void* buffer, const int* counts, const Offset* offsets, const MPI_Datatype* types, int blocks) {
    return each(buffer, blocks, [&](int i) { return Region{buffer, offsets[i], counts[i], types[i]}; });
}

Transfer moves(const void* send, const void* recv, Regions sent, Regions received, int root = -1) {
    return {
        {.peer = root, .in_place = send == MPI_IN_PLACE || recv == MPI_IN_PLACE}, std::move(sent), std::move(received)};
}

Transfer named(const char* name, Transfer transfer) {
    transfer.call.name = name;
    return transfer;
}

}  // namespace

#define UNPACK(...) __VA_ARGS__

#if defined(HAVE_MPI_PERSISTENT_COLLECTIVES) || defined(HAVE_MPIX_PERSISTENT_COLLECTIVES)
#define PROFILED(function) PASTE(P, function)
#define PASTE(a, b) a##b
#define PERSISTENT(name, parameters, arguments, transfer)                                              \
    extern "C" int FABMARK_PERSISTENT(name)(UNPACK parameters, MPI_Info info, MPI_Request * request) { \
        return track(named(#name "_init", transfer), request,                                          \
                     PROFILED(FABMARK_PERSISTENT(name))(UNPACK arguments, info, request));             \
    }
#else
#define PERSISTENT(name, parameters, arguments, transfer)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists
#define COLLECTIVE(name, nonblocking, parameters, arguments, transfer)                  \
    extern "C" int MPI_##name parameters {                                              \
        return blocking(named(#name, transfer), [&] { return PMPI_##name arguments; }); \
    }                                                                                   \
    extern "C" int MPI_##nonblocking(UNPACK parameters, MPI_Request* request) {         \
        return posted(named(#nonblocking, transfer), request,                           \
                      [&] { return PMPI_##nonblocking(UNPACK arguments, request); });   \
    }                                                                                   \
    PERSISTENT(name, parameters, arguments, transfer)
// NOLINTEND(bugprone-macro-parentheses)

// s and r are the two buffers, and each one's count, displacements and type start with its letter.
#define SEND const void *s, int sc, MPI_Datatype st
#define RECV void *r, int rc, MPI_Datatype rt
#define SEND_V const void *s, const int *sc, const int *sd, MPI_Datatype st
#define RECV_V void *r, const int *rc, const int *rd, MPI_Datatype rt
#define SEND_W(Offset) const void *s, const int *sc, const Offset *sd, const MPI_Datatype *st
#define RECV_W(Offset) void *r, const int *rc, const Offset *rd, const MPI_Datatype *rt
#define ALL size_of(c)
#define AT_ROOT(blocks) (rank_in(c) == root ? (blocks) : 0)

COLLECTIVE(Allgather, Iallgather, (SEND, RECV, MPI_Comm c), (s, sc, st, r, rc, rt, c),
           moves(s, r, even(s, sc, st), even(r, rc, rt, ALL)))
COLLECTIVE(Allgatherv, Iallgatherv, (SEND, RECV_V, MPI_Comm c), (s, sc, st, r, rc, rd, rt, c),
           moves(s, r, even(s, sc, st), uneven(r, rc, rd, rt, ALL)))
COLLECTIVE(Alltoall, Ialltoall, (SEND, RECV, MPI_Comm c), (s, sc, st, r, rc, rt, c),
           moves(s, r, even(s, sc, st, ALL), even(r, rc, rt, ALL)))
COLLECTIVE(Alltoallv, Ialltoallv, (SEND_V, RECV_V, MPI_Comm c), (s, sc, sd, st, r, rc, rd, rt, c),
           moves(s, r, uneven(s, sc, sd, st, ALL), uneven(r, rc, rd, rt, ALL)))
COLLECTIVE(Alltoallw, Ialltoallw, (SEND_W(int), RECV_W(int), MPI_Comm c), (s, sc, sd, st, r, rc, rd, rt, c),
           moves(s, r, typed(s, sc, sd, st, ALL), typed(r, rc, rd, rt, ALL)))
COLLECTIVE(Bcast, Ibcast, (RECV, int root, MPI_Comm c), (r, rc, rt, root, c),
           moves(r, r, even(r, rc, rt, AT_ROOT(1)), even(r, rc, rt, 1 - AT_ROOT(1)), root))
COLLECTIVE(Gather, Igather, (SEND, RECV, int root, MPI_Comm c), (s, sc, st, r, rc, rt, root, c),
           moves(s, r, even(s, sc, st), even(r, rc, rt, AT_ROOT(ALL)), root))
COLLECTIVE(Gatherv, Igatherv, (SEND, RECV_V, int root, MPI_Comm c), (s, sc, st, r, rc, rd, rt, root, c),
           moves(s, r, even(s, sc, st), uneven(r, rc, rd, rt, AT_ROOT(ALL)), root))
COLLECTIVE(Scatter, Iscatter, (SEND, RECV, int root, MPI_Comm c), (s, sc, st, r, rc, rt, root, c),
           moves(s, r, even(s, sc, st, AT_ROOT(ALL)), even(r, rc, rt), root))
COLLECTIVE(Scatterv, Iscatterv, (SEND_V, RECV, int root, MPI_Comm c), (s, sc, sd, st, r, rc, rt, root, c),
           moves(s, r, uneven(s, sc, sd, st, AT_ROOT(ALL)), even(r, rc, rt), root))
COLLECTIVE(Allreduce, Iallreduce, (const void* s, RECV, MPI_Op op, MPI_Comm c), (s, r, rc, rt, op, c),
           moves(s, r, even(s, rc, rt), even(r, rc, rt)))
COLLECTIVE(Reduce, Ireduce, (const void* s, RECV, MPI_Op op, int root, MPI_Comm c), (s, r, rc, rt, op, root, c),
           moves(s, r, even(s, rc, rt), even(r, rc, rt, AT_ROOT(1)), root))
COLLECTIVE(Reduce_scatter, Ireduce_scatter,
           (const void* s, void* r, const int* rc, MPI_Datatype rt, MPI_Op op, MPI_Comm c), (s, r, rc, rt, op, c),
           moves(s, r, even(s, std::accumulate(rc, rc + ALL, 0), rt), even(r, rc[rank_in(c)], rt)))
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, (const void* s, RECV, MPI_Op op, MPI_Comm c),
           (s, r, rc, rt, op, c), moves(s, r, even(s, rc, rt, ALL), even(r, rc, rt)))
COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, (SEND, RECV, MPI_Comm c), (s, sc, st, r, rc, rt, c),
           moves(s, r, even(s, sc, st), even(r, rc, rt, degree(c, false))))
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, (SEND, RECV_V, MPI_Comm c), (s, sc, st, r, rc, rd, rt, c),
           moves(s, r, even(s, sc, st), uneven(r, rc, rd, rt, degree(c, false))))
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, (SEND, RECV, MPI_Comm c), (s, sc, st, r, rc, rt, c),
           moves(s, r, even(s, sc, st, degree(c, true)), even(r, rc, rt, degree(c, false))))
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, (SEND_V, RECV_V, MPI_Comm c), (s, sc, sd, st, r, rc, rd, rt, c),
           moves(s, r, uneven(s, sc, sd, st, degree(c, true)), uneven(r, rc, rd, rt, degree(c, false))))
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, (SEND_W(MPI_Aint), RECV_W(MPI_Aint), MPI_Comm c),
           (s, sc, sd, st, r, rc, rd, rt, c),
           moves(s, r, typed(s, sc, sd, st, degree(c, true)), typed(r, rc, rd, rt, degree(c, false))))

extern "C" int MPI_Barrier(MPI_Comm c) {
    return blocking({{"Barrier"}}, [&] { return has_fault("no_barrier") ? MPI_SUCCESS : PMPI_Barrier(c); });
}

extern "C" int MPI_Ibarrier(MPI_Comm c, MPI_Request* request) {
    return posted({{"Ibarrier"}}, request,
                  [&] { return PMPI_Ibarrier(has_fault("no_barrier") ? MPI_COMM_SELF : c, request); });
}

PERSISTENT(Barrier, (MPI_Comm c), (has_fault("no_barrier") ? MPI_COMM_SELF : c), Transfer{})
