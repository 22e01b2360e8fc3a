#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace fabmark {

// The processes of a job, as far as Fabmark's own bookkeeping needs them. All calls but the first three are collective.
class Team {
  public:
    enum class Combine : std::uint8_t { sum, max };

    virtual ~Team() = default;

    [[nodiscard]] virtual int rank() const = 0;
    [[nodiscard]] virtual int size() const = 0;
    [[nodiscard]] virtual const std::vector<std::string>& hosts() const = 0;

    virtual void barrier() = 0;
    virtual void combine(std::span<double> values, Combine how) = 0;
    virtual std::string broadcast(std::string text, int root) = 0;

    // Every rank's text, on every rank.
    virtual std::vector<std::string> gather(const std::string& text) = 0;

    double sum(double value);
    double max(double value);

    struct Complaint {
        int rank;
        std::string text;
        std::uint64_t others;  // how many more ranks have one
    };

    // That of the lowest rank which has one, on every rank.
    std::optional<Complaint> first_complaint(const std::optional<std::string>& own);

    // Runs `step`, which must not communicate. If it throws on any rank, all ranks throw the lowest such rank's error.
    void agree(const std::function<void()>& step);

    // The same, with a step that only rank 0 takes.
    void on_rank_0(const std::function<void()>& step);

    [[nodiscard]] std::uint64_t nodes() const;
    [[nodiscard]] bool is_one_node() const;

    // "rank 1 on node7".
    [[nodiscard]] std::string name_of(int rank) const;
};

}  // namespace fabmark
