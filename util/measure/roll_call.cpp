#include "util/measure/roll_call.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <random>

#include "util/measure/clock.hpp"
#include "util/text.hpp"
#include "util/topology/placement.hpp"

namespace fabmark {
namespace {

struct Datagram {
    std::uint64_t token;
    std::uint64_t rank;
    Position position;
    std::uint32_t is_asleep;
    std::uint32_t is_progressing;
};

// In place of a rank: a collector's reply that some rank is at work.
constexpr std::uint64_t keep_waiting = ~0ULL;

// "ranks 2-3 on node7, rank 9 on node8".
std::string with_hosts(const std::vector<int>& ranks, const std::vector<std::string>& hosts) {
    constexpr std::size_t most_named = 16;
    std::map<std::string, std::vector<int>> by_host;
    for (const int rank : ranks) {
        by_host[hosts[static_cast<std::size_t>(rank)]].push_back(rank);
    }
    std::vector<std::string> parts;
    for (const auto& [host, local] : by_host) {
        if (parts.size() == most_named) {
            parts.push_back(concat("and ranks on ", by_host.size() - most_named, " more hosts"));
            break;
        }
        parts.push_back(rank_list(local) + " on " + printable(host));
    }
    return join(parts, ", ");
}

// Returns the port, or 0 if the system refuses.
int listen_on_any_port(int socket, bool on_loopback) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(on_loopback ? INADDR_LOOPBACK : INADDR_ANY)}};
    socklen_t length = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    return bind(socket, generic, length) == 0 && getsockname(socket, generic, &length) == 0 ? ntohs(address.sin_port)
                                                                                            : 0;
}

int open_socket() { return socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0); }

void send_to(int socket, const std::string& host, const std::string& port, const Datagram& datagram) {
    const addrinfo hints{.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    addrinfo* found = nullptr;
    if (port != "0" && getaddrinfo(host.c_str(), port.c_str(), &hints, &found) == 0) {
        sendto(socket, &datagram, sizeof datagram, 0, found->ai_addr, found->ai_addrlen);
        freeaddrinfo(found);
    }
}

}  // namespace

std::string name_missing_ranks(const std::vector<std::optional<Answer>>& answers,
                               const std::vector<std::string>& hosts) {
    const auto ranks_where = [&](auto condition) {
        std::vector<int> ranks;
        for (std::size_t rank = 0; rank < answers.size(); ++rank) {
            if (condition(answers[rank])) {
                ranks.push_back(static_cast<int>(rank));
            }
        }
        return ranks;
    };
    if (const auto silent = ranks_where([](const auto& answer) { return !answer; }); !silent.empty()) {
        return "Did not arrive, and did not answer (stopped, or cut off from this host): " + with_hosts(silent, hosts);
    }
    const auto asleep = ranks_where([](const auto& answer) { return answer->is_asleep; });
    if (!asleep.empty() && asleep.size() < answers.size()) {
        return "Did not arrive (blocked, while the others poll): " + with_hosts(asleep, hosts);
    }
    const Position last = (*std::min_element(answers.begin(), answers.end(), [](const auto& a, const auto& b) {
                              return a->position < b->position;
                          }))->position;
    const auto behind = ranks_where([&](const auto& answer) { return answer->position == last; });
    if (behind.size() < answers.size()) {
        return "Did not arrive (furthest behind): " + with_hosts(behind, hosts);
    }
    return "All ranks wait at the same point, so suspect a link or the library: " + with_hosts(behind, hosts);
}

RollCall::RollCall(Team& team)
    : rank_(team.rank()),
      hosts_(team.hosts()),
      collectors_{0, team.size() - 1},
      precedence_(
          static_cast<std::size_t>(std::find(collectors_.begin(), collectors_.end(), rank_) - collectors_.begin())),
      is_one_node_(std::count(hosts_.begin(), hosts_.end(), hosts_[0]) == team.size()) {
    // One sum tells all ranks the two ports and the token. A double holds 53 bits.
    std::array<double, 3> shared{};
    if (precedence_ < collectors_.size()) {
        socket_ = open_socket();
        shared.at(precedence_) = listen_on_any_port(socket_, is_one_node_);
        std::random_device random;
        shared[2] = static_cast<double>(std::uniform_int_distribution<std::uint64_t>(0, 1ULL << 51)(random));
        answers_.resize(shared.at(precedence_) == 0 ? 0 : hosts_.size());
    }
    team.combine(shared, Team::Combine::sum);
    ports_ = {fixed(shared[0], 0), fixed(shared[1], 0)};
    token_ = static_cast<std::uint64_t>(shared[2]);
}

RollCall::~RollCall() { close(socket_); }

bool RollCall::take_part(const Answer& own, double seconds) {
    if (socket_ < 0) {
        socket_ = open_socket();
        listen_on_any_port(socket_, is_one_node_);
    }
    const auto rank = static_cast<std::size_t>(rank_);
    const Datagram datagram{token_, rank, own.position, own.is_asleep ? 1U : 0U, own.is_progressing ? 1U : 0U};
    for (std::size_t i = 0; i < collectors_.size(); ++i) {
        const std::string& host = hosts_[static_cast<std::size_t>(collectors_.at(i))];
        if (i != precedence_) {
            send_to(socket_, host == hosts_[rank] ? "127.0.0.1" : host, ports_.at(i), datagram);
        }
    }
    const bool others_progress = receive(seconds, own.is_progressing || heard_of_progress_);
    if (own.is_progressing || heard_of_progress_) {
        // A rank that has answered may yet be the one that stops.
        forget_answers();
    }
    if (!answers_.empty()) {
        answers_[rank] = own;
    }
    return others_progress;
}

bool RollCall::receive(double seconds, bool tells_of_progress) {
    pollfd incoming{socket_, POLLIN, 0};
    bool was_told = false;
    // Only a rank's own word is passed on, or the collectors would keep each other waiting.
    heard_of_progress_ = false;
    for (const Instant start = now(); seconds_since(start) < seconds;) {
        Datagram datagram{};
        sockaddr sender{};
        socklen_t length = sizeof sender;
        if (poll(&incoming, 1, 10) <= 0 ||
            recvfrom(socket_, &datagram, sizeof datagram, 0, &sender, &length) != sizeof datagram ||
            datagram.token != token_) {
            continue;
        }
        was_told = was_told || datagram.rank == keep_waiting;
        if (datagram.rank < answers_.size()) {
            answers_[datagram.rank] = {datagram.position, datagram.is_asleep != 0};
            heard_of_progress_ = heard_of_progress_ || datagram.is_progressing != 0;
            if (tells_of_progress) {
                const Datagram reply{token_, keep_waiting};
                sendto(socket_, &reply, sizeof reply, 0, &sender, length);
            }
        }
    }
    return was_told || heard_of_progress_;
}

void RollCall::forget_answers() { std::fill(answers_.begin(), answers_.end(), std::nullopt); }

std::string RollCall::finding() const { return answers_.empty() ? "" : name_missing_ranks(answers_, hosts_); }

}  // namespace fabmark
