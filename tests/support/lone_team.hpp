#pragma once

#include <utility>

#include "util/measure/team.hpp"

namespace fabmark::testing {

class LoneTeam final : public Team {
  public:
    // A second host lets a test name a rank that is not there.
    explicit LoneTeam(std::vector<std::string> hosts = {"near", "far"}) : hosts_(std::move(hosts)) {}

    [[nodiscard]] int rank() const override { return 0; }
    [[nodiscard]] int size() const override { return 1; }
    [[nodiscard]] const std::vector<std::string>& hosts() const override { return hosts_; }
    void barrier() override {}
    void combine(std::span<double> /*values*/, Combine /*how*/) override {}
    std::string broadcast(std::string text, int /*root*/) override { return text; }
    std::vector<std::string> gather(const std::string& text) override { return {text}; }

  private:
    std::vector<std::string> hosts_;
};

}  // namespace fabmark::testing
