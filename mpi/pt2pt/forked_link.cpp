#include "mpi/pt2pt/forked_link.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "util/error.hpp"
#include "util/output.hpp"

namespace fabmark::mpi {

void IdleChildren::start(int count) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) {
        throw Error("cannot make a pipe: ", system_error_text());
    }
    lifeline_ = ends[1];
    while (std::ssize(children_) < count) {
        const pid_t child = fork();
        if (child < 0) {
            throw Error("cannot fork: ", system_error_text());
        }
        if (child == 0) {
            close(lifeline_);
            char nothing = 0;
            while (read(ends[0], &nothing, 1) < 0 && errno == EINTR) {
            }
            _exit(0);
        }
        children_.push_back(child);
    }
    close(ends[0]);
}

IdleChildren::~IdleChildren() {
    close(lifeline_);
    for (const pid_t child : children_) {
        waitpid(child, nullptr, 0);
    }
}

ForkedLink::Carrier::Carrier(const Job& job) : BlockingLink::Carrier(job) {
    job.world.agree([&] { children.start(job.options.workers[job.world.rank() == 0 ? 0 : 1] - 1); });
}

}  // namespace fabmark::mpi
