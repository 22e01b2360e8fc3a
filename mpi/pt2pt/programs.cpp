#include "mpi/catalogue.hpp"
#include "mpi/pt2pt/forked_link.hpp"
#include "mpi/pt2pt/links.hpp"
#include "mpi/pt2pt/partitioned.hpp"
#include "mpi/pt2pt/threaded.hpp"
#include "mpi/runtime/pair_benchmark.hpp"
#include "util/error.hpp"

namespace fabmark::mpi {
namespace {

template <class Link>
std::unique_ptr<Benchmark> ping_pong(const Job& job) {
    return std::make_unique<PingPongBenchmark<Link>>(job, only_pair(job));
}

template <bool persistent, Direction direction>
std::unique_ptr<Benchmark> window(const Job& job) {
    return std::make_unique<WindowBenchmark<WindowLink<persistent>>>(job, only_pair(job), direction);
}

template <Fan direction>
std::unique_ptr<Benchmark> fan(const Job& job) {
    Pairing pairing;
    job.world.agree([&] { pairing = pair_with_hub(job.world.rank(), job.world.hosts(), direction); });
    return std::make_unique<WindowBenchmark<WindowLink<false>>>(job, pairing, Direction::one_way);
}

Heading placement_heading(const Job& job, int pairs) {
    const std::string remark = remark_on_pair_placement(job.world.hosts(), pairs);
    return remark.empty() ? Heading{} : Heading{.notes = {remark}};
}

Program multi_latency() {
    Program program = latency_program("osu_multi_lat", "MPI Multi Latency Test", [](const Job& job) {
        const int pairs = job.world.size() / 2;
        return std::make_unique<PingPongBenchmark<BlockingLink, true>>(job, pair_halves(job.world.rank(), pairs),
                                                                       placement_heading(job, pairs));
    });
    program.ranks = Ranks::even;
    return program;
}

std::unique_ptr<Benchmark> many_windows(const Job& job) {
    const Options& options = job.options;
    const int ranks = job.world.size();
    const int pairs = options.pairs.value_or(ranks / 2);
    if (2 * pairs > ranks || (!options.pairs && ranks % 2 != 0)) {
        throw Error::on_all_ranks(
            options.pairs ? concat("-p ", pairs, " needs ", 2 * pairs, " ranks, and the job has ", ranks)
                          : concat("This test requires an even number of processes, or -p, and the job has ", ranks));
    }
    Heading heading = placement_heading(job, pairs);
    heading.after_title = {concat("# [ pairs: ", pairs,
                                  " ] [ window size: ", options.vary_window ? "varied" : concat(options.window), " ]")};
    if (options.vary_window) {
        heading.after_title.emplace_back("\n# Uni-directional Bandwidth (MB/sec)");
    }
    return std::make_unique<WindowBenchmark<WindowLink<false>, true>>(job, pair_halves(job.world.rank(), pairs),
                                                                      Direction::one_way, heading);
}

Program message_rate() {
    Program program = bandwidth_program("osu_mbw_mr", "MPI Multiple Bandwidth / Message Rate Test", many_windows);
    program.syntax.groups |= takes::pairs;
    program.table.figure = Figure::message_rate;
    program.table.starts_with_empty_line = false;
    program.ranks = Ranks::at_least_two;
    return program;
}

Program congestion(std::string name, MakeBenchmark make) {
    Program program = bandwidth_program(std::move(name), "MPI@ Bandwidth Test", std::move(make));
    program.ranks = Ranks::at_least_two;
    return program;
}

Program threaded_latency() {
    Program program = latency_program("osu_latency_mt", "MPI@ Multi-threaded Latency Test", make_threaded_ping_pong);
    program.syntax.groups |= takes::threads;
    program.syntax.buffers = BufferRule::plain_pair;
    program.syntax.defaults.workers = {1, 2};
    program.needs_threads = true;
    return program;
}

Program forked_latency() {
    Program program = latency_program("osu_latency_mp", "MPI@ Multi-process Latency Test", [](const Job& job) {
        return std::make_unique<PingPongBenchmark<ForkedLink, true>>(
            job, only_pair(job),
            Heading{{concat("# Number of forked processes in sender: ", job.options.workers[0]),
                     concat("# Number of forked processes in receiver: ", job.options.workers[1])}});
    });
    program.syntax.groups |= takes::forks;
    program.syntax.defaults.workers = {2, 2};
    program.table.is_narrow = true;
    return program;
}

Program partitioned_latency() {
    Program program =
        latency_program("osu_partitioned_latency", "MPI@ Partitioned Latency Test", partitioned_ping_pong());
    program.syntax.groups |= takes::partitions;
    program.syntax.buffers = BufferRule::plain_pair;
    program.table.figure = Figure::overlap;
    program.sweep.overlaps = true;
    program.lacking = program.make ? "" : "the partitioned calls of MPI-4 (MPI_Psend_init)";
    return program;
}

}  // namespace

void add_point_to_point_programs(Catalogue& catalogue) {
    using enum Direction;
    catalogue.insert(catalogue.end(),
                     {latency_program("osu_latency", "MPI@ Latency Test", ping_pong<BlockingLink>),
                      bandwidth_program("osu_bw", "MPI@ Bandwidth Test", window<false, one_way>),
                      bandwidth_program("osu_bibw", "MPI@ Bi-Directional Bandwidth Test", window<false, both_ways>),
                      multi_latency(), message_rate(), threaded_latency(), forked_latency(), partitioned_latency(),
                      congestion("osu_bw_fan_in", fan<Fan::in>), congestion("osu_bw_fan_out", fan<Fan::out>)});
    for (Program program :
         {latency_program("osu_latency_persistent", "MPI@ Latency Persistent Test", ping_pong<PersistentLink>),
          bandwidth_program("osu_bw_persistent", "MPI@ Bandwidth Persistent Test", window<true, one_way>),
          bandwidth_program("osu_bibw_persistent", "MPI@ Bi-Directional Bandwidth Persistent Test",
                            window<true, both_ways>)}) {
        program.short_name = program.name.substr(0, program.name.rfind('_')) + "_p";
        catalogue.push_back(program);
    }
}

}  // namespace fabmark::mpi
