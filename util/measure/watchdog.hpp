#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "util/measure/roll_call.hpp"

namespace fabmark {

// While it lives, ends the process with a message once there has been no progress for too long.
class Watchdog {
  public:
    // A limit of 0 never trips.
    Watchdog(double limit_s, int exit_status);

    // Lets it name the ranks that hold the job up. Collective; only the first call counts, and returns true.
    bool join_ranks(Team& team);

  private:
    void watch(const std::stop_token& stop);
    [[noreturn]] void trip(double idle_s);

    double limit_s_;
    int exit_status_;
    std::unique_ptr<RollCall> owned_roll_call_;
    std::atomic<RollCall*> roll_call_ = nullptr;
    std::jthread thread_;
};

}  // namespace fabmark
