#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/measure/activity.hpp"
#include "util/measure/team.hpp"

namespace fabmark {

// What a rank says of itself when the job has stalled.
struct Answer {
    Position position;
    bool is_asleep = false;  // its threads use no CPU, where a rank that waits in a library polls
    bool is_progressing = false;
};

// Names the ranks that hold the job up. `answers` has an entry for each rank, empty for one that has not answered.
std::string name_missing_ranks(const std::vector<std::optional<Answer>>& answers,
                               const std::vector<std::string>& hosts);

// Finds out who holds up a stalled job. MPI cannot, since the stalled threads are inside it, so the ranks' watchdogs
// send UDP datagrams to two collectors: the first rank, and the last in case the first is the one. The collectors
// reply if any rank is still at work. A job on one node listens only on loopback.
class RollCall {
  public:
    // Collective.
    explicit RollCall(Team& team);
    RollCall(const RollCall&) = delete;
    RollCall& operator=(const RollCall&) = delete;
    ~RollCall();

    // 0 for the first collector, 1 for the second, and 2 for the other ranks.
    [[nodiscard]] std::size_t precedence() const { return precedence_; }

    // Sends this rank's answer and listens for that long. Returns whether another rank has made progress.
    bool take_part(const Answer& own, double seconds);

    // After a stall that has passed.
    void forget_answers();

    // Empty on a rank that does not collect.
    [[nodiscard]] std::string finding() const;

  private:
    bool receive(double seconds, bool tells_of_progress);

    int rank_;
    std::vector<std::string> hosts_;
    std::array<int, 2> collectors_;
    std::size_t precedence_;
    bool is_one_node_;
    int socket_ = -1;  // on other ranks than the collectors, from the first answer on
    bool heard_of_progress_ = false;
    std::array<std::string, 2> ports_;
    std::uint64_t token_ = 0;  // tells this job's datagrams from all others
    std::vector<std::optional<Answer>> answers_;
};

}  // namespace fabmark
