#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include "xccl/runtime/api.hpp"

namespace fabmark::xccl {

class WaitTimeout : public Error {
  public:
    using Error::Error;
};

// Owns a handle of CUDA's.
template <class Handle, cudaError_t (*destroy)(Handle)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::integral_constant<decltype(destroy), destroy>>;

class Stream {
  public:
    explicit Stream(int device, bool is_null = false);

    [[nodiscard]] cudaStream_t handle() const { return stream_.get(); }
    [[nodiscard]] int device() const { return device_; }

    // Until the stream is empty. Throws if one of this thread's communicators reports an error meanwhile, such as a
    // peer that has died, or after `limit_s` unless that is 0.
    void wait(double limit_s = 0) const;

  private:
    int device_;
    Owned<cudaStream_t, cudaStreamDestroy> stream_;
};

class Event {
  public:
    explicit Event(int device, unsigned flags = cudaEventDefault);

    void record(const Stream& stream) const;
    void make_wait(const Stream& stream) const;

    // Both have been reached.
    [[nodiscard]] double seconds_since(const Event& start) const;

  private:
    Owned<cudaEvent_t, cudaEventDestroy> event_;
};

// The work of several streams of one GPU, captured as a CUDA graph.
class Graph {
  public:
    // Starts the capture.
    explicit Graph(std::vector<const Stream*> streams);

    void end_capture();

    // Once this thread captures no other graph.
    void instantiate();

    // On the first stream.
    void launch() const;

  private:
    std::vector<const Stream*> streams_;
    Event link_;
    Owned<cudaGraph_t, cudaGraphDestroy> graph_;
    Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

}  // namespace fabmark::xccl
