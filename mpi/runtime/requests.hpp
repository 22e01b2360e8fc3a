#pragma once

#include <vector>

#include "mpi/runtime/api.hpp"

namespace fabmark::mpi {

class Requests {
  public:
    explicit Requests(std::size_t count) : requests_(count, MPI_REQUEST_NULL) {}
    Requests(const Requests&) = delete;
    Requests& operator=(const Requests&) = delete;

    // Only persistent requests outlive their wait.
    ~Requests() {
        for (MPI_Request& request : requests_) {
            if (request != MPI_REQUEST_NULL) {
                MPI_Request_free(&request);
            }
        }
    }

    MPI_Request* at(std::size_t index) { return requests_.data() + index; }
    void start_all() { MPI_Startall(count(), requests_.data()); }
    void wait_all() { MPI_Waitall(count(), requests_.data(), MPI_STATUSES_IGNORE); }

    void start_and_wait(std::size_t index) {
        MPI_Start(at(index));
        MPI_Wait(at(index), MPI_STATUS_IGNORE);
    }

  private:
    [[nodiscard]] int count() const { return static_cast<int>(requests_.size()); }

    std::vector<MPI_Request> requests_;
};

}  // namespace fabmark::mpi
