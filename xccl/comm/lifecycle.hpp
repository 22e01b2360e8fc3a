#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "util/measure/team.hpp"
#include "util/validate/validator.hpp"
#include "xccl/runtime/communicator.hpp"
#include "xccl/runtime/stream.hpp"

namespace fabmark::xccl {

// Thrown on all ranks.
class WrongResult : public Error {
  public:
    explicit WrongResult(const Error& error) : Error(error) {}
};

// The lives that a communicator can have, with each step timed. All calls are collective. Every communicator that
// comes of a step must pass a checked all-reduce.
class Lifecycle {
  public:
    struct Settings {
        std::vector<std::string> steps;  // those to time; others run only where these need them
        int ids = 2;
        bool check = true;
    };

    // By step: how long it took on this rank, or nothing where this rank was left out.
    using Times = std::map<std::string, std::optional<double>>;

    Lifecycle(Team& team, Accelerator& gpu, Settings settings);

    // init, first_collective, split, shrink, finalize, destroy.
    Times orderly();

    // init_config, abort.
    Times aborted();

    // init_scalable.
    Times scalable();

    // recovery.
    Times recovered();

  private:
    [[nodiscard]] bool wants(const std::string& step) const;
    [[nodiscard]] bool is_last() const { return team_.rank() == team_.size() - 1; }
    ncclUniqueId new_id();
    void init(Communicator& comm, const ncclUniqueId& id) const;
    void shrink(const Communicator& comm, Communicator& smaller, int flags) const;
    void time(const std::string& step, bool takes_part, const std::function<void()>& work);

    // An all-reduce in three parts, so that only the middle one is timed. `ranks` is 0 on a rank that is left out.
    void prepare(int rank, int ranks);
    void enqueue(const Communicator& comm) const;
    void verify(const std::string& step);

    void prove(const std::string& step, const Communicator& comm, int rank, int ranks);

    Team& team_;
    Settings settings_;
    Stream stream_;
    Buffer send_;
    Buffer recv_;
    Validator validator_;
    std::uint64_t seed_ = 0;
    Times times_;
};

}  // namespace fabmark::xccl
