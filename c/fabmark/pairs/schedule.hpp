#pragma once

#include <cstdint>
#include <functional>

#include "c/fabmark/pairs/model.hpp"
#include "util/topology/hardware.hpp"

// Who takes part, and who meets whom when.
namespace fabmark::command::pairs {

// Narrows each rank's NICs to those that its value of UCX_NET_DEVICES names. A slower one than its nearest does not
// count, so that a wrong choice is still judged by the rate that the rank should have.
void steer_to_nics(Hardware& hardware, const std::vector<Placement>& placements,
                   const std::vector<std::string>& values);

// `rails` is how many ranks of each node take part; 0 leaves out those that add no NIC or GPU of their own, unless
// the pairs are of ranks. Throws if there is nothing to pair, or too much.
void choose_ends(Plan& plan, const std::vector<Placement>& placements, const Hardware& hardware, std::uint64_t rails);

// No end is twice in a round, no two pairs of a round share a NIC, and no pair comes twice.
void for_each_round(const Fabric& fabric, const std::function<void(const Round&)>& visit);

// Deals the pairs, in their order, into rounds that are as small as `rounds` of them allow. Those that do not fit
// into `most_rounds` are left out.
std::vector<Round> deal(const Fabric& fabric, const std::vector<Pair>& pairs, std::size_t rounds,
                        std::size_t most_rounds);

}  // namespace fabmark::command::pairs
