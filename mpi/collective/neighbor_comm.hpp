#pragma once

#include <string>
#include <vector>

#include "mpi/runtime/job.hpp"
#include "util/pattern/pattern.hpp"

namespace fabmark::mpi {

// The communicator that -N describes.
class NeighborComm {
  public:
    explicit NeighborComm(const Job& job);
    NeighborComm(const NeighborComm&) = delete;
    NeighborComm& operator=(const NeighborComm&) = delete;
    ~NeighborComm();

    [[nodiscard]] MPI_Comm comm() const { return comm_; }
    [[nodiscard]] const Neighbors& neighbors() const { return neighbors_; }

    // What OMB prints about it above the title.
    [[nodiscard]] const std::vector<std::string>& lines() const { return lines_; }

  private:
    MPI_Comm comm_ = MPI_COMM_NULL;
    Neighbors neighbors_;
    std::vector<std::string> lines_;
};

}  // namespace fabmark::mpi
