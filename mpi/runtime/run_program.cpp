#include "mpi/runtime/run_program.hpp"

#include <optional>
#include <utility>

#include "mpi/runtime/run_info.hpp"
#include "util/error.hpp"
#include "util/options/osu_values.hpp"
#include "util/output.hpp"
#include "util/plot/iteration_graphs.hpp"
#include "util/result/counter_file.hpp"
#include "util/result/mismatch_log.hpp"
#include "util/result/remarks.hpp"
#include "util/result/row_store.hpp"

namespace fabmark::mpi {
namespace {

void require_runnable(const Program& program, int ranks) {
    const auto refuse = [&](const char* wanted) {
        throw Error::on_all_ranks(concat("This test requires ", wanted, " processes, and the job has ", ranks,
                                         "; start it as in: mpiexec -n 2 ", program.name));
    };
    if (!program.lacking.empty()) {
        throw Error::on_all_ranks(concat("this test needs ", program.lacking, "; this build was made with ",
                                         library_version(), ", so rebuild it with a library that has them"));
    }
    if (program.ranks == Ranks::two && ranks != 2) {
        refuse("exactly two");
    }
    if (ranks < 2) {
        refuse("at least two");
    }
    if (program.ranks == Ranks::even && ranks % 2 != 0) {
        refuse("an even number of");
    }
}

std::string banner(const Program& program, const Job& job) {
    const auto& places = job.options.places;
    const std::string buffers =
        places[0] == places[1] ? name_of(places[0]) : concat(name_of(places[0]), " and ", name_of(places[1]));
    return concat("Fabmark ", PACKAGE_VERSION, ": ", job.world.size(), " ranks on ", counted(job.world.nodes(), "node"),
                  program.sweep.sizes == Sizes::none ? "" : ", " + buffers + " buffers",
                  job.options.common.check ? ", results checked" : ", results NOT checked");
}

// What rank 0 prints and stores. All calls are collective, so that a failed write ends the job in good order.
class Report {
  public:
    Report(const Program& program, const Job& job, const Heading& heading, const RunInfo& run)
        : program_(program), job_(job), table_(program.table, heading, job.options) {
        opening_ = comment_lines({banner(program, job)}) + comment_lines(run.notes);
        job_.world.on_rank_0([&] {
            graphs_.emplace(program.name, job.options);
            if (!job.options.mismatch_folder.empty()) {
                make_mismatch_folder(job.options.mismatch_folder);
            }
            if (!job.options.counter_events.empty()) {
                counter_file_.emplace(program.name, job.options);
            }
            store_.begin(job.options.common, run);
        });
    }

    void add(const Row& row, const Checks& checks) {
        job_.world.on_rank_0([&] {
            const auto remarks =
                checks.failed ? std::vector<std::string>{} : remarks_on(row, job_.world, name_of(row.point));
            remarks_.insert(remarks_.end(), remarks.begin(), remarks.end());
            const ResultInfo info{program_.name, mpi_name_of(row.point.type),
                                  method_of(job_.options, program_.syntax.groups), job_.options.percentiles, remarks};
            store_.add(info, row);
            print(std::exchange(opening_, "") + table_.add(row));
            if (counter_file_) {
                counter_file_->add(row);
            }
            graphs_->add(row);
            store_.after_row();
        });
        if (checks.failed) {
            note_failure(row, checks);
        }
    }

    bool finish(const std::string& called_as) {
        job_.world.on_rank_0([&] {
            print(table_.finish(called_as) + comment_lines(remarks_));
            print_error(failure_.empty() ? "" : concat(program_.name, ": ", failure_, '\n'));
            store_.end(failure_);
            print(graphs_->finish());
        });
        if (!failure_.empty() && !job_.options.mismatch_folder.empty()) {
            job_.world.agree([&] {
                write_mismatch_log(job_.options.mismatch_folder, job_.world.rank(), failed_row_, failed_checks_);
            });
        }
        return failure_.empty();
    }

  private:
    [[nodiscard]] std::string name_of(const Point& point) const {
        const Options& options = job_.options;
        return !program_.table.has_size
                   ? "In this run"
                   : concat("At ", counted(point.bytes(), "byte"),
                            options.types.size() > 1 ? concat(" of ", mpi_name_of(point.type)) : "",
                            options.vary_window ? concat(" in a window of ", point.window) : "");
    }

    void note_failure(const Row& row, const Checks& checks) {
        const auto [rank, what, others] =
            job_.world.first_complaint(checks.own_mismatch ? std::optional(checks.own_mismatch->what) : std::nullopt)
                .value();
        failure_ = concat("wrong result on ", job_.world.name_of(rank),
                          program_.table.has_size ? concat(" at size ", row.point.bytes()) : "", ": ", what,
                          others > 0 ? concat(" (and on ", counted(others, "other rank"), ')') : "");
        failed_row_ = row;
        failed_checks_ = checks;
    }

    const Program& program_;
    const Job& job_;
    OsuTable table_;
    RowStore store_;
    std::optional<CounterFile> counter_file_;
    std::optional<IterationGraphs> graphs_;
    std::string opening_;
    std::vector<std::string> remarks_;
    std::string failure_;
    Row failed_row_;
    Checks failed_checks_;
};

bool measure(const Program& program, const Job& job, Benchmark& benchmark, const std::string& called_as,
             std::map<std::string, std::string> versions) {
    const Options& options = job.options;
    if (program.mpi_carries_data && (options.places[0] == Place::device || options.places[1] == Place::device)) {
        job.world.try_sending_from(benchmark.memory());
    }
    Sweep sweep(job.world, benchmark, options, program.sweep, job.gpu.in_use());

    if (job.gpu.in_use() != nullptr) {
        job.gpu.add_versions(versions);
    }
    const Heading heading = benchmark.heading();
    RunInfo run{options.common.label, gather_placements(job.world, job.gpu.in_use()), std::move(versions), {}};
    for (const auto& notes : {options.notes, heading.notes, benchmark.notes_on(run.placements), sweep.notes()}) {
        run.notes.insert(run.notes.end(), notes.begin(), notes.end());
    }
    run = describe_run(job.world, std::move(run), !options.common.results_path.empty());

    Report report(program, job, heading, run);
    sweep.run([&](const Row& row, const Checks& checks) { report.add(row, checks); });
    return report.finish(called_as);
}

}  // namespace

bool run_program(const Program& program, const Job& job, const std::string& called_as,
                 std::map<std::string, std::string> versions) {
    require_runnable(program, job.world.size());
    auto benchmark = program.make(job);
    try {
        return measure(program, job, *benchmark, called_as, std::move(versions));
    } catch (const Error& error) {
        // Unwinding would leave its windows and communicators, and the launch may go on with other programs.
        if (error.shared()) {
            benchmark.reset();
        }
        throw;
    }
}

}  // namespace fabmark::mpi
