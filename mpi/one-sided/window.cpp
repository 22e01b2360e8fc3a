#include "mpi/one-sided/window.hpp"

namespace fabmark::mpi {

bool library_allocates(const Options& options) {
    return options.window_kind == WindowKind::allocate && !options.needs_gpu();
}

RmaWindow::RmaWindow(const Job& job, Pointer own, std::uint64_t bytes) : own_(own), peer_(1 - job.world.rank()) {
    MPI_Comm comm = job.world.comm();
    const auto size = static_cast<MPI_Aint>(bytes);
    if (library_allocates(job.options)) {
        MPI_Win_allocate(size, 1, MPI_INFO_NULL, comm, &own_.data, &window_);
    } else if (job.options.window_kind != WindowKind::dynamic) {
        MPI_Win_create(own.data, size, 1, MPI_INFO_NULL, comm, &window_);
    } else {
        MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &window_);
        is_attached_ = true;
    }
    abort_on_errors(window_);
    if (is_attached_) {
        MPI_Aint start = 0;
        MPI_Win_attach(window_, own.data, size);
        MPI_Get_address(own.data, &start);
        PMPI_Sendrecv(&start, 1, MPI_AINT, peer_, 0, &peer_start_, 1, MPI_AINT, peer_, 0, job.world.control_comm(),
                      MPI_STATUS_IGNORE);
    }
    MPI_Group both = MPI_GROUP_NULL;
    MPI_Comm_group(comm, &both);
    MPI_Group_incl(both, 1, &peer_, &peer_group_);
    MPI_Group_free(&both);
}

RmaWindow::~RmaWindow() {
    MPI_Group_free(&peer_group_);
    if (may_communicate()) {
        if (is_attached_) {
            MPI_Win_detach(window_, own_.data);
        }
        MPI_Win_free(&window_);
    }
}

}  // namespace fabmark::mpi
