#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fabmark::command {

struct LinkReference {
    double gbps;
    double least_gb_per_s;
    double most_gb_per_s;
    std::string source;
};

struct AllReduceReference {
    std::vector<std::string> gpus;
    std::uint64_t ranks;
    std::uint64_t nodes;
    std::uint64_t bytes;
    double busbw_gb_per_s;
    double without_nvls_gb_per_s;  // 0 if unknown
    std::string source;
};

// What healthy hardware delivers: references.toml, and the files that the user adds.
class References {
  public:
    References();

    // Its entries count before those that are known.
    void add(const std::string& toml_text, const std::string& name);

    // Null for hardware with no entry.
    [[nodiscard]] const LinkReference* find_link(double gbps) const;
    [[nodiscard]] const AllReduceReference* find_all_reduce(const std::string& gpu, std::uint64_t ranks,
                                                            std::uint64_t nodes) const;

    double healthy_share_of_link = 0;
    double healthy_share_of_reference = 0;
    double failing_share = 0;

  private:
    std::vector<LinkReference> links_;
    std::vector<AllReduceReference> all_reduces_;
};

}  // namespace fabmark::command
