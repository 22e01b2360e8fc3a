#include "c/fabmark/run/driver.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "c/fabmark/common/layout.hpp"
#include "c/fabmark/run/outcomes.hpp"
#include "util/measure/clock.hpp"
#include "util/output.hpp"
#include "util/text.hpp"

namespace fabmark::command {
namespace {

// The last line of a terminal. The launcher's output passes above it.
class ProgressBar {
  public:
    explicit ProgressBar(std::uint64_t total) : total_(total) {}
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { draw(""); }

    void pass_on(std::string_view line) {
        if (const std::string title = announced_in(line); !title.empty()) {
            title_ = title;
            begun_ = std::min(begun_ + 1, total_);
        }
        draw("");
        print(line);
        constexpr std::uint64_t width = 24;
        const std::uint64_t filled = begun_ == 0 ? 0 : width * (begun_ - 1) / total_;
        draw(concat('[', std::string(filled, '='), std::string(width - filled, ' '), "] ", begun_, '/', total_, ' ',
                    title_));
    }

  private:
    // The cursor stays at the start, so that a message from a rank overwrites the bar.
    static void draw(const std::string& text) {
        winsize size{};
        if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0) {
            print_error(concat("\x1b[K", shortened(text, size.ws_col > 4 ? size.ws_col - 4U : 76U), '\r'));
        }
    }

    std::uint64_t total_;
    std::uint64_t begun_ = 0;
    std::string title_;
};

}  // namespace

int drive_launches(const Launching& launching, const Words& words, const std::vector<Part>& parts,
                   std::uint64_t repeats) {
    const Instant start = now();
    std::uint64_t tests = 0;
    for (const Part& part : parts) {
        tests += part.tests.size();
    }
    const std::uint64_t launches = repeats * parts.size();
    ProgressBar bar(repeats * tests);
    Tally total;
    for (std::uint64_t i = 0; i < launches; ++i) {
        bar.pass_on(launches == 1 ? "" : concat(i == 0 ? "" : "\n", "# Launch ", i + 1, " of ", launches, '\n'));
        std::optional<Tally> tally;
        const auto on_line = [&](std::string_view line) {
            bar.pass_on(line);
            tally = tally ? tally : Tally::read(line);
            return tally.has_value();
        };
        launching.follow({.subcommand = "run",
                          .words = words,
                          .on_line = on_line,
                          .part = i % parts.size(),
                          .name = launches == 1 ? "the launch" : concat("launch ", i + 1, " of ", launches),
                          .may_abort = false});
        std::transform(total.counts.begin(), total.counts.end(), tally.value().counts.begin(), total.counts.begin(),
                       std::plus{});
    }
    bar.pass_on(launches == 1 ? "" : concat("\n# All ", launches, " launches\n", total.line(seconds_since(start))));
    return total.status();
}

}  // namespace fabmark::command
