#include "util/measure/team.hpp"

#include <algorithm>
#include <new>
#include <set>

#include "util/error.hpp"

namespace fabmark {

double Team::sum(double value) {
    combine({&value, 1}, Combine::sum);
    return value;
}

double Team::max(double value) {
    combine({&value, 1}, Combine::max);
    return value;
}

std::optional<Team::Complaint> Team::first_complaint(const std::optional<std::string>& own) {
    const int first = size() - static_cast<int>(max(own ? size() - rank() : 0));
    if (first == size()) {
        return std::nullopt;
    }
    const auto others = static_cast<std::uint64_t>(sum(own ? 1 : 0)) - 1;
    return Complaint{first, broadcast(own.value_or(""), first), others};
}

void Team::agree(const std::function<void()>& step) {
    std::optional<std::string> failure;
    try {
        step();
    } catch (const Error& error) {
        failure = error.what();
    } catch (const std::bad_alloc&) {
        failure = "out of host memory; lower the message size or the iterations";
    }
    if (const auto first = first_complaint(failure)) {
        const bool some_succeeded = first->others + 1 < static_cast<std::uint64_t>(size());
        throw Error::on_all_ranks(first->rank == 0 ? first->text : name_of(first->rank) + ": " + first->text,
                                  some_succeeded);
    }
}

void Team::on_rank_0(const std::function<void()>& step) {
    agree([&] { rank() == 0 ? step() : void(); });
}

std::uint64_t Team::nodes() const { return std::set(hosts().begin(), hosts().end()).size(); }

bool Team::is_one_node() const { return std::count(hosts().begin(), hosts().end(), hosts()[0]) == size(); }

std::string Team::name_of(int rank) const {
    return concat("rank ", rank, " on ", printable(hosts()[static_cast<std::size_t>(rank)]));
}

}  // namespace fabmark
