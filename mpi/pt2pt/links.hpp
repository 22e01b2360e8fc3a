#pragma once

#include "mpi/runtime/job.hpp"
#include "mpi/runtime/message.hpp"
#include "mpi/runtime/requests.hpp"
#include "util/measure/activity.hpp"
#include "util/measure/pair_setup.hpp"

// How MPI carries the messages of a ping-pong and of a window, plainly and with persistent requests.
namespace fabmark::mpi {

constexpr int data_tag = 1;
constexpr int ack_tag = 2;

class Link {
  public:
    struct Carrier {
        explicit Carrier(const Job& job) : comm(job.world.comm()) {}
        MPI_Comm comm;
    };

    Link(const PairSetup& setup, Exchange exchange, const Carrier& carrier)
        : exchange_(std::move(exchange)),
          message_(predefined_type(setup.point.type), setup.point.count, setup.options.shape),
          comm_(carrier.comm) {}

    void align() const { MPI_Barrier(comm_); }

  protected:
    // Receives come first, so that they are posted before the partner's messages arrive.
    template <class Receive, class Send>
    void post_all(Receive receive, Send send, MPI_Request* request) const {
        for (const Endpoint& end : exchange_.receives) {
            receive(end.buffer.data, message_.count(), message_.type(), end.peer, data_tag, comm_, request++);
            activity().note_progress();
        }
        for (const Endpoint& end : exchange_.sends) {
            send(end.buffer.data, message_.count(), message_.type(), end.peer, data_tag, comm_, request++);
            activity().note_progress();
        }
    }

    [[nodiscard]] std::size_t messages() const { return exchange_.receives.size() + exchange_.sends.size(); }

    Exchange exchange_;
    Message message_;
    MPI_Comm comm_;
};

class BlockingLink : public Link {
  public:
    BlockingLink(const PairSetup& setup, const Exchange& exchange, const Carrier& carrier)
        : Link(setup, exchange, carrier), out_(exchange.sends[0]), in_(exchange.receives[0]) {}

    void send() const { MPI_Send(out_.buffer.data, message_.count(), message_.type(), out_.peer, data_tag, comm_); }

    void receive() const {
        MPI_Recv(in_.buffer.data, message_.count(), message_.type(), in_.peer, data_tag, comm_, MPI_STATUS_IGNORE);
    }

  private:
    Endpoint out_;
    Endpoint in_;
};

class PersistentLink : public Link {
  public:
    PersistentLink(const PairSetup& setup, const Exchange& exchange, const Carrier& carrier)
        : Link(setup, exchange, carrier) {
        post_all(MPI_Recv_init, MPI_Send_init, requests_.at(0));
    }

    void receive() { requests_.start_and_wait(0); }
    void send() { requests_.start_and_wait(1); }

  private:
    Requests requests_{2};
};

template <bool persistent>
class WindowLink : public Link {
  public:
    WindowLink(const PairSetup& setup, const Exchange& exchange, const Carrier& carrier)
        : Link(setup, exchange, carrier), requests_(messages()) {
        if constexpr (persistent) {
            post_all(MPI_Recv_init, MPI_Send_init, requests_.at(0));
        }
    }

    void transfer() {
        if constexpr (persistent) {
            requests_.start_all();
        } else {
            post_all(MPI_Irecv, MPI_Isend, requests_.at(0));
        }
        requests_.wait_all();
    }

    void acknowledge() const {
        for (const Endpoint& end : exchange_.ack_sends) {
            MPI_Send(end.buffer.data, 1, MPI_CHAR, end.peer, ack_tag, comm_);
        }
        for (const Endpoint& end : exchange_.ack_receives) {
            MPI_Recv(end.buffer.data, 1, MPI_CHAR, end.peer, ack_tag, comm_, MPI_STATUS_IGNORE);
        }
    }

    void drain() const {}

  private:
    Requests requests_;
};

}  // namespace fabmark::mpi
