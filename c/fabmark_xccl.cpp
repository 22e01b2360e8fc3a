#include <filesystem>

#include "mpi/runtime/osu_main.hpp"
#include "xccl/comm/comm_main.hpp"
#include "xccl/osu/catalogue.hpp"
#include "xccl/perf/perf_main.hpp"
#include "xccl/runtime/api.hpp"

int main(int argc, char** argv) {
    using namespace fabmark;
    const std::vector<std::string> words(argv, argv + argc);
    const std::string name = std::filesystem::path(words[0]).filename();
    if (const perf::Program* program = perf::find_program(name)) {
        return perf::perf_main(*program, words);
    }
    if (name == xccl::comm_program) {
        return xccl::comm_main({words.begin() + 1, words.end()});
    }
    return mpi::osu_main(xccl::osu_catalogue(), words, xccl::library_versions());
}
