#pragma once

#include "util/measure/pair_setup.hpp"
#include "xccl/runtime/channel.hpp"

namespace fabmark::xccl {

// How NCCL carries the messages of a ping-pong and of a window.
class Link {
  public:
    using Carrier = Channel;

    Link(const PairSetup& setup, Exchange exchange, const Channel& channel)
        : exchange_(std::move(exchange)),
          count_(setup.point.count),
          type_(nccl_type(setup.point.type)),
          nccl_(channel) {}

    void send() const {
        enqueue_sends(exchange_.sends, count_, type_);
        nccl_.wait();
    }

    void receive() const {
        enqueue_receives(exchange_.receives, count_, type_);
        nccl_.wait();
    }

    // Sends and receives that cross must be in one group, or each side would wait for the other.
    void transfer() const {
        const auto enqueue = [&] {
            enqueue_sends(exchange_.sends, count_, type_);
            enqueue_receives(exchange_.receives, count_, type_);
        };
        exchange_.sends.empty() || exchange_.receives.empty() ? enqueue() : in_group(enqueue);
        nccl_.wait();
    }

    // Not awaited, as in OMB: the next window queues behind it.
    void acknowledge() const {
        enqueue_sends(exchange_.ack_sends, 1, ncclInt8);
        enqueue_receives(exchange_.ack_receives, 1, ncclInt8);
    }

    void drain() const { nccl_.wait(); }

  private:
    void enqueue_sends(const std::vector<Endpoint>& ends, std::size_t count, ncclDataType_t type) const {
        for (const Endpoint& end : ends) {
            FABMARK_NCCL(ncclSend, end.buffer.data, count, type, end.peer, nccl_.comm(), nccl_.stream());
        }
    }

    void enqueue_receives(const std::vector<Endpoint>& ends, std::size_t count, ncclDataType_t type) const {
        for (const Endpoint& end : ends) {
            FABMARK_NCCL(ncclRecv, end.buffer.data, count, type, end.peer, nccl_.comm(), nccl_.stream());
        }
    }

    Exchange exchange_;
    std::size_t count_;
    ncclDataType_t type_;
    const Channel& nccl_;
};

}  // namespace fabmark::xccl
