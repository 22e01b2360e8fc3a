#pragma once

#include "mpi/runtime/library.hpp"
#include "util/measure/team.hpp"
#include "util/memory/memory.hpp"

namespace fabmark::mpi {

// All ranks of the job. Its bookkeeping goes through PMPI on a communicator of its own, so that profilers see, and
// the benchmark's messages meet, nothing but the benchmark.
class World final : public Team {
  public:
    explicit World(const Library& library);
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World() override;

    // For the measured calls.
    [[nodiscard]] MPI_Comm comm() const { return library_.comm; }

    [[nodiscard]] int rank() const override { return library_.rank; }
    [[nodiscard]] int size() const override { return library_.size; }
    [[nodiscard]] const std::vector<std::string>& hosts() const override { return hosts_; }

    void barrier() override;
    void combine(std::span<double> values, Combine how) override;
    std::string broadcast(std::string text, int root) override;
    std::vector<std::string> gather(const std::string& text) override;

    // A barrier at which a rank does not spin beside those that still measure.
    void rest_until_all_arrive();

    // Passes a small message round the ranks. A library that is not GPU-aware fails on it at once and in a way that
    // can be explained, where a large one may hang. Its own answer to the question is no proof either way.
    void try_sending_from(Memory& memory);

    [[nodiscard]] MPI_Comm control_comm() const { return control_; }

  private:
    void note_arrival() const;

    const Library& library_;
    MPI_Comm control_ = MPI_COMM_NULL;
    std::vector<std::string> hosts_;
    bool is_watched_ = false;  // the watchdog compares the ranks by their meetings in one team only
};

// Reads the command line with `read`, which may still change `startup`. Then starts MPI and runs `body`, unless `read`
// has returned a status. Under a launcher an error of `read` waits until the ranks have found each other, so that only
// one of them speaks.
int run_unless_refused(const Startup& startup, const std::function<std::optional<int>()>& read,
                       const std::function<int(World&, const Library&)>& body,
                       const std::function<void(const Library&)>& before_collectives = {});

}  // namespace fabmark::mpi
