#include "xccl/runtime/communicator.hpp"

#include <cstring>

#include "util/measure/activity.hpp"
#include "util/topology/launcher.hpp"
#include "util/topology/placement.hpp"

namespace fabmark::xccl {
namespace {

void require_own_gpus(Team& team, const DeviceInfo& gpu) {
    // NCCL takes ranks with different host ids to be on different nodes.
    const std::string id = gpu.uuid + ' ' + environment("NCCL_HOSTID").value_or("");
    std::vector<Placement> placements;
    for (const std::string& text : team.gather(environment("NCCL_MULTI_RANK_GPU_ENABLE") == "1" ? "" : id)) {
        placements.push_back({"", "", text});
    }
    if (const auto ranks = ranks_sharing_gpu(placements); !ranks.empty()) {
        const auto first = static_cast<std::size_t>(ranks[0]);
        throw Error::on_all_ranks(
            concat(rank_list(ranks), " on ", printable(team.hosts()[first]), " would share ",
                   split(placements[first].gpu_uuid, ' ')[0],
                   ", and NCCL needs a GPU for each rank; start no more ranks on a node than it has GPUs"));
    }
}

}  // namespace

Communicator::Communicator(const mpi::Job& job) {
    mpi::World& world = job.world;
    ncclUniqueId id{};
    world.agree([&] { job.gpu.get().make_current(); });
    require_own_gpus(world, job.gpu.get().info());
    activity().set_phase("starting NCCL");
    world.agree([&] {
        if (world.rank() == 0) {
            FABMARK_NCCL(ncclGetUniqueId, &id);
        }
    });
    std::memcpy(id.internal, world.broadcast({id.internal, sizeof id.internal}, 0).data(), sizeof id.internal);
    FABMARK_CUDA(cudaStreamCreateWithFlags, &stream_, cudaStreamNonBlocking);
    FABMARK_NCCL(ncclCommInitRank, &comm_, world.size(), id, world.rank());
}

Communicator::~Communicator() {
    // Aborting needs no peer, and ends kernels that wait for one.
    mpi::may_communicate() ? ncclCommDestroy(comm_) : ncclCommAbort(comm_);
    cudaStreamDestroy(stream_);
}

void Communicator::wait() const {
    cudaError_t status = cudaSuccess;
    while ((status = cudaStreamQuery(stream_)) == cudaErrorNotReady) {
        ncclResult_t state = ncclSuccess;
        FABMARK_NCCL(ncclCommGetAsyncError, comm_, &state);
        check_nccl(state, "an NCCL operation");
    }
    check_cuda(status, "an NCCL kernel");
}

}  // namespace fabmark::xccl
