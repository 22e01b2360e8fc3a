#include "mpi/runtime/osu_main.hpp"
#include "xccl/osu/catalogue.hpp"
#include "xccl/runtime/api.hpp"

int main(int argc, char** argv) {
    using namespace fabmark;
    return mpi::osu_main(xccl::osu_catalogue(), {argv, argv + argc}, {{"nccl", xccl::nccl_version()}});
}
