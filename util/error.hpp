#pragma once

#include <stdexcept>
#include <string>

#include "util/text.hpp"

namespace fabmark {

// Every failure that a user should read. The message names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
  public:
    template <class... Parts>
    explicit Error(const Parts&... parts) : std::runtime_error(concat(parts...)) {}

    // An error that every rank throws at the same point: one rank prints it, and the job can end in good order.
    static Error on_all_ranks(const std::string& message) {
        Error error(message);
        error.shared_ = true;
        return error;
    }

    [[nodiscard]] bool shared() const { return shared_; }

  private:
    bool shared_ = false;
};

}  // namespace fabmark
