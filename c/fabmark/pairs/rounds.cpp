#include "c/fabmark/pairs/rounds.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "util/error.hpp"

namespace fabmark::command::pairs {

namespace {

// Exchanges a message with each of `peers`, and returns those with which that took too long. A blocking call on a dead
// link could be ended only by the watchdog. Empty messages need no buffer that would have to outlive them.
std::vector<int> silent_among(const std::vector<int>& peers, MPI_Comm comm, int tag, double patience_s) {
    std::vector<std::array<MPI_Request, 2>> requests(peers.size());
    for (std::size_t i = 0; i < peers.size(); ++i) {
        PMPI_Irecv(nullptr, 0, MPI_BYTE, peers[i], tag, comm, requests[i].data());
        PMPI_Isend(nullptr, 0, MPI_BYTE, peers[i], tag, comm, &requests[i][1]);
    }
    std::vector<int> silent;
    double waited_s = 0;
    for (std::size_t i = 0; i < peers.size(); ++i) {
        int is_done = 0;
        while (PMPI_Testall(2, requests[i].data(), &is_done, MPI_STATUSES_IGNORE),
               is_done == 0 && waited_s < patience_s) {
            const Instant start = now();
            usleep(100);
            // A job that the scheduler suspends must find no dead links when it resumes.
            waited_s += std::min(seconds_since(start), 0.1);
        }
        if (is_done == 0) {
            silent.push_back(peers[i]);
            PMPI_Cancel(requests[i].data());
            PMPI_Request_free(requests[i].data());
            PMPI_Request_free(&requests[i][1]);
        }
    }
    return silent;
}

}  // namespace

std::vector<int> silent_neighbors(const mpi::Library& library, double patience_s) {
    activity().set_phase("reaching its neighbors");
    std::set<int> peers;
    for (int distance = 1; distance < library.size; distance *= 2) {
        peers.insert(
            {(library.rank + distance) % library.size, (library.rank + library.size - distance) % library.size});
    }
    std::vector<int> silent = silent_among({peers.begin(), peers.end()}, library.comm, 0, patience_s);
    activity().set_phase("setting up");
    return silent;
}

Rounds::Rounds(mpi::World& world, const Fabric& fabric, const Equipment& equipment, double patience_s)
    : world_(world), fabric_(fabric), equipment_(equipment), patience_s_(patience_s) {}

std::vector<Test> Rounds::lead(const Round& round, const std::string& name, std::string& wrong_data) {
    std::ostringstream text;
    text << name << '\n';
    for (const auto& [a, b] : round) {
        text << a << ' ' << b << ' ';
    }
    world_.rest_until_all_arrive();
    world_.broadcast(text.str(), 0);
    return run(round, name, wrong_data);
}

void Rounds::dismiss() {
    world_.rest_until_all_arrive();
    world_.broadcast("", 0);
}

void Rounds::follow() {
    for (std::string name, unused;;) {
        activity().set_phase("waiting for rank 0");
        world_.rest_until_all_arrive();
        std::istringstream text(world_.broadcast("", 0));
        if (!std::getline(text, name)) {
            return;
        }
        Round round;
        for (Pair pair; text >> pair.first >> pair.second;) {
            round.push_back(pair);
        }
        run(round, name, unused);
    }
}

std::vector<Test> Rounds::run(const Round& round, const std::string& name, std::string& wrong_data) {
    enum Field : std::uint8_t { dead, wrong, latency, forward, backward, fields };
    ++count_;
    const auto rank_of = [&](std::uint32_t end) { return static_cast<int>(fabric_.plan.ends[end].rank); };
    const auto own = std::find_if(round.begin(), round.end(), [&](Pair pair) {
        return rank_of(pair.first) == world_.rank() || rank_of(pair.second) == world_.rank();
    });
    const bool takes_part = own != round.end();
    const int partner = takes_part ? rank_of(own->first) + rank_of(own->second) - world_.rank() : 0;
    std::vector<double> values(round.size() * fields);
    const auto own_value = [&](Field field) -> double& {
        return values[static_cast<std::size_t>(own - round.begin()) * fields + field];
    };
    // All pairs take each step together, so that no latency is measured beside another pair's stream.
    const auto step = [&](bool is_taken, const char* what, const std::function<void()>& body) {
        if (is_taken) {
            activity().set_phase(concat(what, ' ', world_.name_of(partner), " in ", name));
            body();
        }
        activity().set_phase("waiting for the pairs of " + name);
        world_.rest_until_all_arrive();
    };

    step(takes_part, "reaching", [&] {
        constexpr std::uint64_t tags = 32767;  // all that MPI promises
        const auto tag = static_cast<int>(1 + count_ % tags);
        own_value(dead) = silent_among({partner}, world_.control_comm(), tag, patience_s_).empty() ? 0 : 1;
    });
    world_.combine(values, Team::Combine::max);
    std::optional<Meeting> meeting;
    std::string refusal;
    step(takes_part && own_value(dead) == 0, "connecting to", [&] {
        try {
            meeting.emplace(equipment_, rank_of(own->first), rank_of(own->second),
                            (count_ << 24) + static_cast<std::uint64_t>(16 * rank_of(own->first)));
        } catch (const Error& error) {
            // Only the two ranks share it.
            refusal = concat("ranks ", rank_of(own->first), " and ", rank_of(own->second),
                             ", as 0 and 1 of a pair: ", error.shared() ? error.what() : throw Error(error.what()));
        }
    });
    world_.agree([&] { refusal.empty() ? void() : throw Error(refusal); });
    step(meeting.has_value(), "timing the latency to", [&] { own_value(latency) = meeting->latency_us(); });
    std::optional<std::string> own_wrong_data;
    step(meeting.has_value(), "timing the bandwidth with", [&] {
        own_value(forward) = meeting->bandwidth_mbps(true);
        own_value(backward) = meeting->bandwidth_mbps(false);
        if (!meeting->wrong_data().empty()) {
            own_value(wrong) = 1;
            own_wrong_data = concat("From ", world_.name_of(partner), " to ", world_.name_of(world_.rank()), ' ',
                                    meeting->wrong_data(), '.');
        }
        meeting.reset();
    });
    activity().set_allowance_s(0);
    world_.combine(values, Team::Combine::max);

    std::vector<Test> tests;
    for (const Pair& pair : round) {
        const std::span of_pair = std::span(values).subspan(tests.size() * fields, fields);
        // With the digits that a results file keeps, so that `explain` judges the same figures.
        const auto figure = [&](Field field) { return static_cast<float>(std::stod(concat(of_pair[field]))); };
        tests.push_back(of_pair[dead] > 0    ? Test{.pair = pair, .fault = Fault::dead}
                        : of_pair[wrong] > 0 ? Test{.pair = pair, .fault = Fault::wrong_data}
                                             : Test{pair, figure(latency), figure(forward), figure(backward)});
        has_lost_a_message_ = has_lost_a_message_ || of_pair[dead] > 0;
    }
    const auto first_wrong = world_.first_complaint(own_wrong_data);
    wrong_data = first_wrong ? first_wrong->text : "";
    return tests;
}

}  // namespace fabmark::command::pairs
