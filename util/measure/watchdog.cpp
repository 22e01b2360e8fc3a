#include "util/measure/watchdog.hpp"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <condition_variable>
#include <ctime>
#include <filesystem>
#include <utility>

#include "util/measure/activity.hpp"
#include "util/measure/end_job.hpp"
#include "util/output.hpp"
#include "util/text.hpp"

namespace fabmark {
namespace {

// What this process's TCP connections have carried. One message on a slow link can outlast any limit, and only the
// kernel sees it move.
std::uint64_t tcp_bytes() {
    std::uint64_t bytes = 0;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
        tcp_info info{};
        socklen_t length = sizeof info;
        if (getsockopt(std::stoi(entry.path().filename()), IPPROTO_TCP, TCP_INFO, &info, &length) == 0) {
            bytes += info.tcpi_bytes_acked + info.tcpi_bytes_received;
        }
    }
    return bytes;
}

double cpu_seconds(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

double other_threads_cpu_s() { return cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds(CLOCK_THREAD_CPUTIME_ID); }

// A time without progress. It is counted in ticks, so that a job which the scheduler suspends does not trip when it
// resumes.
class Stall {
  public:
    [[nodiscard]] double idle_s() const { return idle_s_; }
    [[nodiscard]] bool is_asleep() const { return other_threads_cpu_s() - start_cpu_s_ < 0.01 * idle_s_; }

    void tick(double tick_s, bool progressed) {
        // More than a launcher's heartbeats carry.
        constexpr std::uint64_t telling_bytes = 16384;
        const bool was_idle = idle_s_ > 0;
        idle_s_ = progressed ? 0 : idle_s_ + tick_s;
        if (progressed) {
            return;
        }
        if (const std::uint64_t bytes = tcp_bytes(); !was_idle || bytes > start_bytes_ + telling_bytes) {
            idle_s_ = tick_s;
            start_bytes_ = bytes;
            start_cpu_s_ = other_threads_cpu_s();
        }
    }

  private:
    double idle_s_ = 0;
    std::uint64_t start_bytes_ = 0;
    double start_cpu_s_ = 0;
};

}  // namespace

Watchdog::Watchdog(double limit_s, int exit_status) : limit_s_(limit_s), exit_status_(exit_status) {
    if (limit_s > 0) {
        thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
    }
}

bool Watchdog::join_ranks(Team& team) {
    if (owned_roll_call_ || team.max(limit_s_) == 0) {
        return false;
    }
    owned_roll_call_ = std::make_unique<RollCall>(team);
    roll_call_ = owned_roll_call_.get();
    return true;
}

void Watchdog::watch(const std::stop_token& stop) {
    // Each rank leaves those before it this long to speak and end the job, so that there is one message.
    constexpr double precedence_s = 2;
    const double tick_s = std::clamp(limit_s_ / 20, 0.01, 1.0);
    std::mutex mutex;
    std::condition_variable_any never_notified;
    std::unique_lock lock(mutex);
    Stall stall;
    Position seen;
    double apart_s = 0;     // since this rank last met the others
    double job_idle_s = 0;  // since any rank was known to make progress
    while (!stop.stop_requested()) {
        RollCall* const roll_call = roll_call_;
        bool others_progress = false;
        if (roll_call != nullptr && apart_s > limit_s_ / 4) {
            others_progress = roll_call->take_part({seen, stall.is_asleep(), stall.idle_s() <= tick_s}, tick_s);
        } else {
            never_notified.wait_for(lock, stop, std::chrono::duration<double>(tick_s), [] { return false; });
            if (roll_call != nullptr) {
                roll_call->forget_answers();
            }
        }
        const Position before = std::exchange(seen, activity().position());
        apart_s = seen.meetings == before.meetings ? apart_s + tick_s : 0;
        stall.tick(tick_s, activity().take_other_progress() || seen != before || stop.stop_requested());
        job_idle_s = others_progress ? 0 : std::min(job_idle_s + tick_s, stall.idle_s());
        const double deferral_s =
            roll_call == nullptr ? 0 : precedence_s * static_cast<double>(roll_call->precedence());
        if (job_idle_s >= limit_s_ + activity().allowance_s() + deferral_s) {
            trip(job_idle_s);
        }
    }
}

void Watchdog::trip(double idle_s) {
    const RollCall* const roll_call = roll_call_;
    const std::string finding = roll_call == nullptr ? "" : roll_call->finding();
    print_error(concat(activity().report(concat("made no progress for ", fixed(idle_s, 1), " s")), ". ", finding,
                       finding.empty() ? "" : ". ", "--watchdog sets the limit.\n"));
    activity().print_failure_line();
    activity().freeze();
    // Before the ranks have met, each can speak only for itself, and needs the time to.
    sleep(roll_call == nullptr ? 1 : 0);
    end_job(exit_status_);
}

}  // namespace fabmark
