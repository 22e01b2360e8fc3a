// Every MPI collective: its pattern, and the arguments of its calls.

#include <array>

#include "mpi/collective/collective.hpp"

namespace fabmark::mpi {
namespace {

using std::tuple;

constexpr auto blocks = [](const auto& o) { return tuple{o.send, o.count, o.type, o.recv, o.count, o.type, o.comm}; };

constexpr auto rooted_blocks = [](const auto& o) {
    return tuple{o.send, o.count, o.type, o.recv, o.count, o.type, o.root, o.comm};
};

constexpr auto gathered_blocks = [](const auto& o) {
    return tuple{o.send, o.count, o.type, o.recv, o.received.counts, o.received.offsets, o.type, o.comm};
};

constexpr auto exchanged_blocks = [](const auto& o) {
    return tuple{o.send, o.sent.counts, o.sent.offsets, o.type, o.recv, o.received.counts, o.received.offsets,
                 o.type, o.comm};
};

constexpr std::array table{
    Collective{.name = "allgather",
               .title = "Allgather",
               .pattern = patterns::gather_to_all,
               .in_place = InPlace::send,
               .calls = FABMARK_FORMS(Allgather, Iallgather)(blocks)},
    Collective{.name = "allgatherv",
               .title = "Allgatherv",
               .pattern = patterns::gather_to_all,
               .in_place = InPlace::send,
               .offsets = Offsets::elements,
               .calls = FABMARK_FORMS(Allgatherv, Iallgatherv)(gathered_blocks)},
    Collective{.name = "allreduce",
               .title = "Allreduce",
               .pattern = patterns::reduce_to_all,
               .in_place = InPlace::send,
               .calls = FABMARK_FORMS(Allreduce, Iallreduce)(
                   [](const auto& o) { return tuple{o.send, o.recv, o.count, o.type, o.op, o.comm}; })},
    Collective{.name = "alltoall",
               .title = "All-to-All Personalized Exchange",
               .pattern = patterns::all_to_all,
               .in_place = InPlace::send,
               .calls = FABMARK_FORMS(Alltoall, Ialltoall)(blocks)},
    Collective{.name = "alltoallv",
               .title = "All-to-Allv Personalized Exchange",
               .pattern = patterns::all_to_all,
               .in_place = InPlace::send,
               .offsets = Offsets::elements,
               .calls = FABMARK_FORMS(Alltoallv, Ialltoallv)(exchanged_blocks)},
    Collective{.name = "alltoallw",
               .title = "All-to-Allw Personalized Exchange",
               .pattern = patterns::all_to_all,
               .in_place = InPlace::send,
               .offsets = Offsets::bytes,
               .calls = FABMARK_FORMS(Alltoallw, Ialltoallw)([](const auto& o) {
                   return tuple{o.send, o.sent.counts,     o.sent.byte_offsets,     o.sent.types,
                                o.recv, o.received.counts, o.received.byte_offsets, o.received.types,
                                o.comm};
               })},
    Collective{.name = "barrier",
               .title = "Barrier",
               .pattern = patterns::nothing,
               .calls = forms<MPI_Barrier, MPI_Ibarrier, FABMARK_PERSISTENT(Barrier)>(
                   [](const auto& o) { return tuple{o.comm}; })},
    Collective{.name = "bcast",
               .title = "Broadcast",
               .pattern = patterns::broadcast,
               .in_place = InPlace::one_buffer_always,
               .calls = FABMARK_FORMS(Bcast, Ibcast)([](const auto& o) {
                   return tuple{o.recv, o.count, o.type, o.root, o.comm};
               })},
    Collective{.name = "gather",
               .title = "Gather",
               .pattern = patterns::gather,
               .in_place = InPlace::send,
               .calls = FABMARK_FORMS(Gather, Igather)(rooted_blocks)},
    Collective{.name = "gatherv",
               .title = "Gatherv",
               .pattern = patterns::gather,
               .in_place = InPlace::send,
               .offsets = Offsets::elements,
               .calls = FABMARK_FORMS(Gatherv, Igatherv)([](const auto& o) {
                   return tuple{o.send, o.count, o.type, o.recv, o.received.counts, o.received.offsets,
                                o.type, o.root,  o.comm};
               })},
    Collective{.name = "reduce",
               .title = "Reduce",
               .pattern = patterns::reduce,
               .in_place = InPlace::send,
               .calls = FABMARK_FORMS(Reduce, Ireduce)(
                   [](const auto& o) { return tuple{o.send, o.recv, o.count, o.type, o.op, o.root, o.comm}; })},
    Collective{.name = "reduce_scatter",
               .title = "Reduce_scatter",
               .pattern = patterns::reduce_and_scatter,
               .in_place = InPlace::send,
               .calls = FABMARK_FORMS(Reduce_scatter, Ireduce_scatter)(
                   [](const auto& o) { return tuple{o.send, o.recv, o.sent.counts, o.type, o.op, o.comm}; })},
    Collective{.name = "reduce_scatter_block",
               .title = "Reduce_scatter_block",
               .pattern = patterns::reduce_and_scatter_evenly,
               .in_place = InPlace::send,
               .calls = FABMARK_FORMS(Reduce_scatter_block, Ireduce_scatter_block)(
                   [](const auto& o) { return tuple{o.send, o.recv, o.recv_count, o.type, o.op, o.comm}; })},
    Collective{.name = "scatter",
               .title = "Scatter",
               .pattern = patterns::scatter,
               .in_place = InPlace::recv,
               .calls = FABMARK_FORMS(Scatter, Iscatter)(rooted_blocks)},
    Collective{.name = "scatterv",
               .title = "Scatterv",
               .pattern = patterns::scatter,
               .in_place = InPlace::recv,
               .offsets = Offsets::elements,
               .calls = FABMARK_FORMS(Scatterv, Iscatterv)([](const auto& o) {
                   return tuple{o.send, o.sent.counts, o.sent.offsets, o.type, o.recv, o.count, o.type, o.root, o.comm};
               })},
    Collective{.name = "neighbor_allgather",
               .title = "Neighborhood Allgather",
               .pattern = patterns::gather_from_neighbors,
               .calls = FABMARK_FORMS(Neighbor_allgather, Ineighbor_allgather)(blocks)},
    Collective{.name = "neighbor_allgatherv",
               .title = "Neighborhood Allgatherv",
               .pattern = patterns::gather_from_neighbors,
               .offsets = Offsets::elements,
               .calls = FABMARK_FORMS(Neighbor_allgatherv, Ineighbor_allgatherv)(gathered_blocks)},
    Collective{.name = "neighbor_alltoall",
               .title = "Neighborhood Alltoall",
               .pattern = patterns::exchange_with_neighbors,
               .calls = FABMARK_FORMS(Neighbor_alltoall, Ineighbor_alltoall)(blocks)},
    Collective{.name = "neighbor_alltoallv",
               .title = "Neighborhood Alltoallv",
               .pattern = patterns::exchange_with_neighbors,
               .offsets = Offsets::elements,
               .calls = FABMARK_FORMS(Neighbor_alltoallv, Ineighbor_alltoallv)(exchanged_blocks)},
    Collective{.name = "neighbor_alltoallw",
               .title = "Neighborhood Alltoallw",
               .pattern = patterns::exchange_with_neighbors,
               .calls = FABMARK_FORMS(Neighbor_alltoallw, Ineighbor_alltoallw)([](const auto& o) {
                   return tuple{o.send, o.sent.counts,     o.sent.addresses,     o.sent.types,
                                o.recv, o.received.counts, o.received.addresses, o.received.types,
                                o.comm};
               })},
};

}  // namespace

std::span<const Collective> collectives() { return table; }

}  // namespace fabmark::mpi
