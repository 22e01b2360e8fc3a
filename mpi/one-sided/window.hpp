#pragma once

#include <cstdint>

#include "mpi/runtime/job.hpp"

namespace fabmark::mpi {

// MPI_Win_allocate gives host memory, so with a GPU buffer on either side a window is created instead.
bool library_allocates(const Options& options);

// A window between two ranks, of the kind that -w names.
class RmaWindow {
  public:
    // Exposes `bytes` at `own`, unless the library allocates them. Collective.
    RmaWindow(const Job& job, Pointer own, std::uint64_t bytes);
    RmaWindow(const RmaWindow&) = delete;
    RmaWindow& operator=(const RmaWindow&) = delete;
    ~RmaWindow();

    [[nodiscard]] MPI_Win handle() const { return window_; }
    [[nodiscard]] Pointer own() const { return own_; }
    [[nodiscard]] int peer() const { return peer_; }
    [[nodiscard]] MPI_Group peer_group() const { return peer_group_; }

    // The displacement of the first byte that the peer exposes.
    [[nodiscard]] MPI_Aint peer_start() const { return peer_start_; }

  private:
    MPI_Win window_ = MPI_WIN_NULL;
    Pointer own_;
    int peer_;
    MPI_Group peer_group_ = MPI_GROUP_NULL;
    MPI_Aint peer_start_ = 0;
    bool is_attached_ = false;
};

}  // namespace fabmark::mpi
