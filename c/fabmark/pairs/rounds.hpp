#pragma once

#include "c/fabmark/pairs/meeting.hpp"
#include "c/fabmark/pairs/model.hpp"

namespace fabmark::command::pairs {

// Those that do not answer, of the ranks that collectives pair this one with. All ranks call it, before any collective.
std::vector<int> silent_neighbors(const mpi::Library& library, double patience_s);

// Runs rounds on all ranks. Rank 0 calls lead() for each and then dismiss(), while the others are in follow().
class Rounds {
  public:
    // A pair that has not exchanged a first message after `patience_s` is dead.
    Rounds(mpi::World& world, const Fabric& fabric, const Equipment& equipment, double patience_s);

    // `name` is for the watchdog's message. `wrong_data` gets the words for the round's first.
    std::vector<Test> lead(const Round& round, const std::string& name, std::string& wrong_data);
    void dismiss();

    void follow();

    // Whether a message is still on its way, for which MPI may wait for ever at its end.
    [[nodiscard]] bool has_lost_a_message() const { return has_lost_a_message_; }

  private:
    std::vector<Test> run(const Round& round, const std::string& name, std::string& wrong_data);

    mpi::World& world_;
    const Fabric& fabric_;
    const Equipment& equipment_;
    double patience_s_;
    std::uint64_t count_ = 0;
    bool has_lost_a_message_ = false;
};

}  // namespace fabmark::command::pairs
