#pragma once

#include <sys/types.h>

#include <vector>

#include "mpi/pt2pt/links.hpp"

namespace fabmark::mpi {

// Child processes that do nothing. Forking makes a process's pages copy-on-write, which some networks pay for.
class IdleChildren {
  public:
    IdleChildren() = default;
    IdleChildren(const IdleChildren&) = delete;
    IdleChildren& operator=(const IdleChildren&) = delete;
    ~IdleChildren();

    void start(int count);

  private:
    std::vector<pid_t> children_;
    int lifeline_ = -1;  // the children end when this closes, however their parent ends
};

// The link of osu_latency_mp.
class ForkedLink : public BlockingLink {
  public:
    struct Carrier : BlockingLink::Carrier {
        explicit Carrier(const Job& job);
        IdleChildren children;
    };

    using BlockingLink::BlockingLink;
};

}  // namespace fabmark::mpi
