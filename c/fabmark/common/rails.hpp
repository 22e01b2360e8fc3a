#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace fabmark::command {

// Puts the members of one node in the order of their rails: by the PCI address of their GPUs, since that is how nodes
// are cabled, whichever rank has which GPU. A GPU's further users come after all first ones, and so members without
// a GPU keep their order.
template <class Member, class AddressOf>
void sort_into_rails(std::vector<Member>& members, AddressOf pci_address_of) {
    std::map<std::string, std::uint64_t> users;
    std::map<std::pair<std::uint64_t, std::string>, Member> rails;
    for (Member& member : members) {
        const std::string address = pci_address_of(member);
        rails.emplace(std::pair(users[address]++, address), std::move(member));
    }
    std::transform(rails.begin(), rails.end(), members.begin(), [](auto& rail) { return std::move(rail.second); });
}

}  // namespace fabmark::command
