#pragma once

#include <barrier>
#include <functional>
#include <string>
#include <vector>

#include "util/measure/team.hpp"

namespace fabmark {

// Every thread of every process as one team, ranked by process and then by thread. Only a process's first thread,
// which is the one that called run(), talks to the other processes.
class ThreadTeam final : public Team {
  public:
    // Runs `body` on `threads` threads of each process. It may throw only an Error on all ranks, which is thrown on.
    static void run(Team& processes, int threads, const std::function<void(ThreadTeam&)>& body);

    [[nodiscard]] int rank() const override { return process() * threads() + thread_; }
    [[nodiscard]] int size() const override { return static_cast<int>(shared_.hosts.size()); }
    [[nodiscard]] const std::vector<std::string>& hosts() const override { return shared_.hosts; }

    [[nodiscard]] int process() const { return shared_.processes.rank(); }
    [[nodiscard]] int thread() const { return thread_; }
    [[nodiscard]] int threads() const { return static_cast<int>(shared_.offers.size()); }

    void barrier() override;
    void combine(std::span<double> values, Combine how) override;
    std::string broadcast(std::string text, int root) override;
    std::vector<std::string> gather(const std::string& text) override;

    // Among this process's threads: the first calls `work` with each thread's `offer`, and the others wait for it.
    template <class Offer, class Work>
    void on_first_thread(Offer& offer, Work work) {
        shared_.offers[static_cast<std::size_t>(thread_)] = &offer;
        meet();
        if (thread_ == 0) {
            std::vector<Offer*> offers;
            for (void* each : shared_.offers) {
                offers.push_back(static_cast<Offer*>(each));
            }
            work(offers);
        }
        meet();
    }

  private:
    struct Shared {
        Team& processes;
        std::barrier<> meeting;
        std::vector<void*> offers;
        std::vector<std::string> hosts{};
    };

    ThreadTeam(Shared& shared, int thread) : shared_(shared), thread_(thread) {}

    void meet();

    Shared& shared_;
    int thread_;
};

}  // namespace fabmark
