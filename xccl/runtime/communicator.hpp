#pragma once

#include "mpi/runtime/job.hpp"
#include "xccl/runtime/api.hpp"

namespace fabmark::xccl {

// All ranks of the job, each on its GPU, with a stream.
class Communicator {
  public:
    // Collective. Refuses two ranks on one GPU, where NCCL would fail or hang, unless NCCL is set up to accept them.
    explicit Communicator(const mpi::Job& job);
    Communicator(const Communicator&) = delete;
    Communicator& operator=(const Communicator&) = delete;
    ~Communicator();

    [[nodiscard]] ncclComm_t comm() const { return comm_; }
    [[nodiscard]] cudaStream_t stream() const { return stream_; }

    // Until the stream is empty. Throws if NCCL reports an error meanwhile, such as a peer that has died.
    void wait() const;

  private:
    ncclComm_t comm_ = nullptr;
    cudaStream_t stream_ = nullptr;
};

}  // namespace fabmark::xccl
