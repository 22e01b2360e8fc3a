#include "mpi/catalogue.hpp"
#include "mpi/runtime/osu_main.hpp"

int main(int argc, char** argv) { return fabmark::mpi::osu_main(fabmark::mpi::catalogue(), {argv, argv + argc}); }
