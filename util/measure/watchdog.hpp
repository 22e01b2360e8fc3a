#pragma once

#include <thread>

namespace fabmark {

// While it lives, ends the process with a message once activity() has shown no progress for too long.
class Watchdog {
  public:
    // A limit of 0 never trips.
    Watchdog(double limit_s, int exit_status);

  private:
    std::jthread thread_;
};

}  // namespace fabmark
