#pragma once

#include <cstdint>
#include <functional>

#include "util/error.hpp"
#include "util/measure/team.hpp"

namespace fabmark::perf {

// The exit statuses of nccl-tests.
enum class Status : std::uint8_t {
    success = 0,
    other = 1,
    cuda = 2,
    nccl = 3,
    timeout = 4,
    unsuitable_gpus = 5,
    version_mismatch = 6,
    wrong_result = 7,
    usage = 255,
};

// An error on all ranks, with its status.
class Refusal : public Error {
  public:
    Refusal(const Error& error, Status status) : Error(error), status_(status) {}

    [[nodiscard]] Status status() const { return status_; }

  private:
    Status status_;
};

// Gives `status` to an error on all ranks from the collective `step`.
inline void refusing_with(Status status, const std::function<void()>& step) {
    try {
        step();
    } catch (const Error& error) {
        if (!error.shared()) {
            throw;
        }
        throw Refusal(error, status);
    }
}

// As Team::agree().
inline void agree(Team& team, Status status, const std::function<void()>& step) {
    refusing_with(status, [&] { team.agree(step); });
}

}  // namespace fabmark::perf
