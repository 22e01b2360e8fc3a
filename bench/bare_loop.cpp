// A preload for bench/overhead. It times a bare 8-byte ping-pong just after MPI_Init and just before MPI_Finalize, so
// that a program and its yardstick meet the same placement of the same two processes.

#include <array>
#include <chrono>
#include <cstdio>

#include "mpi/runtime/api.hpp"

namespace {

void time_bare_loop() {
    constexpr int bytes = 8;
    constexpr int round_trips = 50000;
    alignas(4096) static std::array<char, bytes> outgoing;
    alignas(4096) static std::array<char, bytes> incoming;
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const auto ping_pong = [&](int count) {
        for (int i = 0; i < count; ++i) {
            if (rank == 0) {
                MPI_Send(outgoing.data(), bytes, MPI_CHAR, 1, 1, MPI_COMM_WORLD);
                MPI_Recv(incoming.data(), bytes, MPI_CHAR, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            } else {
                MPI_Recv(incoming.data(), bytes, MPI_CHAR, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                MPI_Send(outgoing.data(), bytes, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
            }
        }
    };
    ping_pong(round_trips / 10);
    const auto start = std::chrono::steady_clock::now();
    ping_pong(round_trips);
    const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
    if (rank == 0) {
        std::printf("bare_ns %.2f\n", elapsed.count() / (2 * round_trips));
        std::fflush(stdout);
    }
}

}  // namespace

extern "C" int MPI_Init(int* argc, char*** argv) {
    const int status = PMPI_Init(argc, argv);
    time_bare_loop();
    return status;
}

extern "C" int MPI_Finalize() {
    time_bare_loop();
    return PMPI_Finalize();
}

// Two decimals of a microsecond cannot show a difference of 1%, so this makes OMB print nanoseconds.
extern "C" double MPI_Wtime() { return 1000 * PMPI_Wtime(); }
