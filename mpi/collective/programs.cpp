// Makes the blocking, non-blocking and persistent programs of each collective.

#include <map>

#include "mpi/catalogue.hpp"
#include "mpi/collective/cases.hpp"
#include "mpi/collective/neighbor_comm.hpp"
#include "util/text.hpp"

namespace fabmark::mpi {
namespace {

CollectivePlan plan_for(const Collective& collective, const Job& job, const NeighborComm* graph) {
    CollectivePlan plan{collective.pattern, job.options, group_of(job.world, job.options)};
    if (graph != nullptr) {
        plan.group.neighbors = graph->neighbors();
    }
    if (collective.in_place == InPlace::one_buffer_always) {
        plan.root_sharing = plan.other_sharing = Sharing::one_buffer;
    } else if (job.options.in_place) {
        plan.root_sharing = collective.in_place == InPlace::recv ? Sharing::one_buffer : Sharing::result_first;
    }
    return plan;
}

class CollectiveBenchmark final : public Benchmark {
  public:
    CollectiveBenchmark(const Collective& collective, Mode mode, const Job& job)
        : memory_(job.memory()),
          busy_(job.options, job.gpu.in_use()),
          graph_(collective.pattern.among_neighbors ? std::make_unique<NeighborComm>(job) : nullptr),
          setup_{collective,
                 mode,
                 job.world,
                 graph_ ? graph_->comm() : job.world.comm(),
                 plan_for(collective, job, graph_.get()),
                 busy_} {}

    [[nodiscard]] Memory& memory() const override { return memory_; }

    [[nodiscard]] Heading heading() const override {
        Heading heading{graph_ ? graph_->lines() : std::vector<std::string>{}};
        if (setup_.mode == Mode::nonblocking) {
            heading.after_title = {"# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait", ""};
        }
        return heading;
    }

    [[nodiscard]] Needs needs(const Point& point) const override {
        require_expressible(setup_, point);
        return setup_.plan.needs(point);
    }

    std::unique_ptr<Case> make_case(const Point& point, Pointer send, Pointer recv) override {
        return make_collective_case(setup_, point, send, recv);
    }

  private:
    Memory& memory_;
    BusyLoop busy_;
    std::unique_ptr<NeighborComm> graph_;
    CollectiveSetup setup_;
};

std::string title_for(const std::string& program, const Collective& collective, Mode mode) {
    // OMB's titles are regular but for these.
    static const std::map<std::string, std::string> irregular{
        {"osu_ibcast", "Non-Blocking Broadcast"},
        {"osu_ialltoall", "Non-blocking All-to-All"},
        {"osu_neighbor_alltoallv", "Neighborhood All-to-Allv"},
        {"osu_neighbor_alltoallw", "All-to-Allw Personalized Exchange"},
    };
    const std::string regular = concat(mode == Mode::nonblocking ? "Non-blocking " : "", collective.title,
                                       mode == Mode::persistent ? " Persistent" : "");
    return "MPI@ " + (irregular.contains(program) ? irregular.at(program) : regular) + " Latency Test";
}

Program program_for(const Collective& collective, Mode mode) {
    const Pattern& pattern = collective.pattern;
    const std::string name = concat("osu_", mode == Mode::nonblocking ? "i" : "", collective.name,
                                    mode == Mode::persistent ? "_persistent" : "");
    Program program = collective_program(
        name, title_for(name, collective, mode), pattern,
        [&collective, mode](const Job& job) { return std::make_unique<CollectiveBenchmark>(collective, mode, job); });
    const auto take = [&](unsigned group, bool condition) { program.syntax.groups |= condition ? group : 0; };
    take(takes::types, program.table.has_size);
    take(takes::shapes, program.table.has_size && !pattern.reduces);
    take(takes::in_place, collective.in_place == InPlace::send || collective.in_place == InPlace::recv);
    take(takes::neighbors, pattern.among_neighbors);
    take(takes::test_calls, mode == Mode::nonblocking);
    if (mode == Mode::nonblocking) {
        program.table.figure = Figure::overlap;
        program.sweep.overlaps = true;
    }
    if (mode == Mode::persistent && collective.calls.narrow.init == nullptr) {
        program.lacking = "the persistent collectives of MPI-4 (MPI_Allreduce_init)";
    }
    return program;
}

}  // namespace

void add_collective_programs(Catalogue& catalogue) {
    for (const Collective& collective : collectives()) {
        catalogue.push_back(program_for(collective, Mode::blocking));
        catalogue.push_back(program_for(collective, Mode::nonblocking));
        if (!collective.pattern.among_neighbors) {
            catalogue.push_back(program_for(collective, Mode::persistent));
        }
    }
}

}  // namespace fabmark::mpi
