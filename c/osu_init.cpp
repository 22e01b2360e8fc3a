#include "mpi/startup/startup.hpp"

int main(int argc, char** argv) {
    return fabmark::mpi::startup_main(fabmark::mpi::StartupTest::init, {argv + 1, argv + argc});
}
