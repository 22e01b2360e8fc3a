#include "c/fabmark/run/outcomes.hpp"

#include "c/fabmark/common/command.hpp"
#include "c/fabmark/common/layout.hpp"
#include "util/text.hpp"

namespace fabmark::command {
namespace {

constexpr std::string_view test_mark = "# Test ";
constexpr std::string_view tally_mark = "# Done: ";

std::string figure_text(const Row& row) {
    const double seconds = row.summary.overlap ? row.summary.overlap->pure.mean_s : row.summary.ranks.mean_s;
    return row.work.messages > 0 ? fixed(row.bandwidth_mbps(seconds)) + " MB/s"
                                 : fixed(row.latency_us(seconds)) + " us";
}

}  // namespace

std::string Tally::line(double seconds) const {
    return concat(tally_mark, counts[0], " passed, ", counts[1], " failed, ", counts[2], " stopped, ", counts[3],
                  " skipped, in ", fixed(seconds, 1), " s\n");
}

std::optional<Tally> Tally::read(std::string_view line) {
    const std::size_t at = line.find(tally_mark);
    std::istringstream words(std::string(at == std::string_view::npos ? "" : line.substr(at + tally_mark.size())));
    Tally tally;
    std::string word;
    for (std::uint64_t& count : tally.counts) {
        words >> count >> word;
    }
    return words && word == "skipped," ? std::optional(tally) : std::nullopt;
}

int Tally::status() const {
    if (counts[1] > 0) {
        return status::fail;
    }
    return counts[2] > 0 || counts[0] == 0 ? status::unable : status::pass;
}

std::string announcement(std::size_t number, std::size_t count, const std::string& title) {
    return concat(number > 1 ? "\n" : "", test_mark, number, " of ", count, ": ", title, '\n');
}

std::string announced_in(std::string_view line) {
    const std::size_t colon = line.find(": ", line.find(test_mark));
    return colon == std::string_view::npos ? "" : std::string(trim(line.substr(colon + 2)));
}

std::string summary_text(const std::vector<Outcome>& outcomes) {
    Table rows{{"Summary", "Result", "Seconds", "From", "", "To", ""}};
    std::string reasons;
    for (const Outcome& outcome : outcomes) {
        const char* result =
            std::array{"passed", "FAILED", "STOPPED", "skipped"}.at(static_cast<std::size_t>(outcome.kind));
        const bool is_unchecked =
            outcome.kind == Outcome::Kind::passed && outcome.last && outcome.last->validation == Validation::off;
        rows.push_back({shortened(outcome.name, 60), is_unchecked ? "unchecked" : result, fixed(outcome.seconds)});
        for (const auto& row : {outcome.first, outcome.last}) {
            const bool is_repeat = rows.back().size() > 3 && row && row->point.bytes() == outcome.first->point.bytes();
            if (row && outcome.kind != Outcome::Kind::failed && !is_repeat) {
                rows.back().insert(rows.back().end(), {size_text(row->point.bytes()), figure_text(*row)});
            }
        }
        reasons += outcome.reason.empty()
                       ? ""
                       : concat("# ", shortened(outcome.name, 60), ' ', result, ": ", outcome.reason, '\n');
    }
    return concat('\n', table_text(rows, "llrrrrr", "# "), reasons);
}

}  // namespace fabmark::command
