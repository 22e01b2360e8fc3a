#include "tests/mpi/harness.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "config.h"
#include "mpi/catalogue.hpp"
#include "mpi/runtime/run_program.hpp"
#include "tests/support/process.hpp"
#include "util/error.hpp"
#include "util/result/row_sink.hpp"

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace fabmark::testing {
namespace {

mpi::World* world = nullptr;

// Keeps the programs' tables and messages out of the test log.
class Silence {
  public:
    explicit Silence(bool errors_too) {
        std::fflush(nullptr);
        const int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(errors_too ? nowhere : err_, STDERR_FILENO);
        close(nowhere);
    }
    Silence(const Silence&) = delete;
    Silence& operator=(const Silence&) = delete;
    ~Silence() {
        dup2(out_, STDOUT_FILENO);
        dup2(err_, STDERR_FILENO);
        close(out_);
        close(err_);
    }

  private:
    int out_ = dup(STDOUT_FILENO);
    int err_ = dup(STDERR_FILENO);
};

struct LastWork final : RowSink {
    void begin(const RunInfo& /*run*/) override {}
    void add(const ResultInfo& /*info*/, const Row& row) override { work = row.work; }

    Work work;
};

#ifdef HAVE_CUDA
// Shows whether the library is GPU-aware, with none of Fabmark's code. One that is not crashes after the printed line.
int send_device_memory() {
    constexpr int bytes = 8;
    void* buffer = nullptr;
    if (cudaMalloc(&buffer, bytes) != cudaSuccess) {
        return 1;
    }
    int rank = 0;
    PMPI_Init(nullptr, nullptr);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    dprintf(STDOUT_FILENO, "ready to send\n");
    PMPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        PMPI_Send(buffer, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else {
        PMPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return PMPI_Finalize();
}
#endif

}  // namespace

std::vector<Call> Ran::named(const std::string& name) const {
    std::vector<Call> found = calls;
    std::erase_if(found, [&](const Call& call) { return call.name != name; });
    return found;
}

std::vector<Call> Ran::with_data() const {
    std::vector<Call> found = calls;
    std::erase_if(found, [](const Call& call) { return call.sent_bytes + call.received_bytes == 0; });
    return found;
}

int own_rank() { return world->rank(); }
int job_size() { return world->size(); }

std::vector<mpi::Program> runnable_programs() {
    mpi::Catalogue all = mpi::catalogue();
    std::erase_if(all, [](const mpi::Program& program) {
        const bool in_pairs = program.ranks == mpi::Ranks::even || takes_option(program, takes::pairs);
        return !program.lacking.empty() || (program.ranks == mpi::Ranks::two && job_size() != 2) ||
               (in_pairs && job_size() % 2 != 0);
    });
    return all;
}

bool takes_option(const mpi::Program& program, unsigned group) { return (program.syntax.groups & group) != 0; }

bool is_runnable(const std::string& name) {
    const auto programs = runnable_programs();
    return std::any_of(programs.begin(), programs.end(),
                       [&](const mpi::Program& program) { return program.name == name; });
}

std::string file_with(const std::string& text) {
    static TempFolder folder;
    return folder.write(std::to_string(std::hash<std::string>{}(text)), text);
}

Ran run_here(const mpi::Program& program, const std::string& arguments, const Fault& fault) {
    const bool needs_graph = takes_option(program, takes::neighbors) && job_size() == 2;
    Options options = parse_osu_options(
        program.syntax, words_of((needs_graph ? "-N graph:" + file_with("0,1\n1,0\n") + ' ' : "") + arguments));
    LastWork sink;
    options.common.sink = &sink;
    RankGpu gpu;
    const Silence silence(!fault.kind.empty());
    start_intercepting(fault);
    const bool passed = mpi::run_program(program, {*world, options, gpu}, program.name, {});
    return {passed, intercepted_calls(), world->max(static_cast<double>(injections())) > 0, sink.work};
}

Ran run_here(const std::string& name, const std::string& arguments, const Fault& fault) {
    for (const mpi::Program& program : mpi::catalogue()) {
        if (program.name == name) {
            return run_here(program, arguments, fault);
        }
    }
    throw Error("there is no ", name);
}

}  // namespace fabmark::testing

int main(int argc, char** argv) {
    using namespace fabmark;
#ifdef HAVE_CUDA
    if (argc == 2 && argv[1] == std::string("--send-device-memory")) {
        return fabmark::testing::send_device_memory();
    }
#endif
    ::testing::InitGoogleTest(&argc, argv);
    return mpi::run_with_mpi({.program = "mpi_tests", .watchdog_s = 60, .threads = true}, [](mpi::Library library) {
        library.host = concat("node", library.rank);
        library.watchdog = nullptr;
        mpi::World world(library);
        fabmark::testing::world = &world;
        const bool failed = RUN_ALL_TESTS() != 0 || ::testing::UnitTest::GetInstance()->test_to_run_count() == 0;
        return static_cast<int>(world.max(failed ? 1 : 0));
    });
}
