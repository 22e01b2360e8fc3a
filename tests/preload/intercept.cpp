// The MPI calls of point-to-point and one-sided communication, and the requests of all kinds.

#include <unistd.h>

#include <deque>
#include <map>

#include "tests/preload/requests.hpp"

using namespace fabmark::testing;

namespace {

std::map<MPI_Request, Transfer> requests;

// One-sided operations whose results are not there until the epoch ends.
std::deque<Transfer> in_epoch;

// Corrupted copies of an origin's data, which must outlive the epoch.
std::deque<std::vector<std::byte>> copies;

void finish(MPI_Request request, bool is_freed) {
    if (const auto found = requests.find(request); found != requests.end()) {
        complete(found->second);
        if (is_freed) {
            requests.erase(found);
        }
    }
}

Transfer sending(const char* name, const void* buffer, MPI_Count count, MPI_Datatype type, int peer) {
    return {{.name = name, .peer = peer}, {{buffer, 0, count, type}}};
}

Transfer receiving(const char* name, void* buffer, MPI_Count count, MPI_Datatype type, int peer) {
    return {{.name = name, .peer = peer}, {}, {{buffer, 0, count, type}}};
}

// The target makes no call that could be intercepted, so the fault strikes a copy of the origin's data instead. In
// that copy a dropped operation is all zeros.
const void* outgoing(const char* name, const void* origin, int count, MPI_Datatype type, int peer,
                     MPI_Aint displacement) {
    Transfer sent = sending(name, origin, count, type, peer);
    sent.call.detail = static_cast<std::uint64_t>(displacement);
    begin(sent);
    if (!has_fault("first_byte") && !has_fault("last_byte") && !has_fault("swapped") && !has_fault("dropped")) {
        complete(sent);
        return origin;
    }
    const auto* bytes = static_cast<const std::byte*>(origin);
    std::vector<std::byte>& copy = copies.emplace_back(bytes, bytes + sent.call.sent_bytes);
    Transfer staged{sent.call, {}, {{copy.data(), 0, count, type}}, {std::vector<std::byte>(copy.size())}};
    staged.call.received_bytes = copy.size();
    complete(staged);
    return copy.data();
}

void incoming(Transfer transfer, MPI_Aint displacement) {
    transfer.call.detail = static_cast<std::uint64_t>(displacement);
    begin(in_epoch.emplace_back(std::move(transfer)));
}

Transfer fetching(const char* name, const void* origin, void* result, int count, MPI_Datatype type, int peer) {
    return {{.name = name, .peer = peer}, {{origin, 0, count, type}}, {{result, 0, count, type}}};
}

int end_epoch(const char* name, int status) {
    record({name});
    for (Transfer& transfer : in_epoch) {
        complete(transfer);
    }
    in_epoch.clear();
    copies.clear();
    return status;
}

int noted(const char* name, int status, int detail = 0) {
    record({.name = name, .detail = static_cast<std::uint64_t>(detail)});
    return status;
}

}  // namespace

int fabmark::testing::track(Transfer transfer, const MPI_Request* request, int status) {
    requests[*request] = std::move(transfer);
    return status;
}

#ifdef HAVE_MPI_PARTITIONED
// MPICH 4.0 declares the buffer of a partitioned send without const.
template <class Buffer, class... Rest>
Buffer first_argument(int (*)(Buffer, Rest...));
using SentPartitions = decltype(first_argument(MPI_Psend_init));
#endif

extern "C" {

int MPI_Init(int* argc, char*** argv) {
    sleep(has_fault("no_start") ? 3600 : 0);
    return PMPI_Init(argc, argv);
}

int MPI_Finalize() {
    sleep(has_fault("no_end") ? 3600 : 0);
    return PMPI_Finalize();
}

int MPI_Send(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
    return blocking(sending("Send", buffer, count, type, peer),
                    [&] { return PMPI_Send(buffer, count, type, peer, tag, comm); });
}

int MPI_Recv(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Status* status) {
    return blocking(receiving("Recv", buffer, count, type, peer),
                    [&] { return PMPI_Recv(buffer, count, type, peer, tag, comm, status); });
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
    // Libraries give all sends that completed at once the same request, so these are not followed further.
    return blocking(sending("Isend", buffer, count, type, peer),
                    [&] { return PMPI_Isend(buffer, count, type, peer, tag, comm, request); });
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
    return posted(receiving("Irecv", buffer, count, type, peer), request,
                  [&] { return PMPI_Irecv(buffer, count, type, peer, tag, comm, request); });
}

int MPI_Send_init(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request* request) {
    return track(sending("Send_init", buffer, count, type, peer), request,
                 PMPI_Send_init(buffer, count, type, peer, tag, comm, request));
}

int MPI_Recv_init(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
    return track(receiving("Recv_init", buffer, count, type, peer), request,
                 PMPI_Recv_init(buffer, count, type, peer, tag, comm, request));
}

int MPI_Start(MPI_Request* request) {
    begin(requests.at(*request));
    return PMPI_Start(request);
}

int MPI_Startall(int count, MPI_Request* all) {
    for (int i = 0; i < count; ++i) {
        begin(requests.at(all[i]));
    }
    return PMPI_Startall(count, all);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
    MPI_Request before = *request;
    const int result = PMPI_Wait(request, status);
    finish(before, *request == MPI_REQUEST_NULL);
    return result;
}

int MPI_Waitall(int count, MPI_Request* all, MPI_Status* statuses) {
    const std::vector<MPI_Request> before(all, all + count);
    const int result = PMPI_Waitall(count, all, statuses);
    for (std::size_t i = 0; i < before.size(); ++i) {
        finish(before[i], all[i] == MPI_REQUEST_NULL);
    }
    return result;
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
    MPI_Request before = *request;
    const int result = noted("Test", PMPI_Test(request, done, status));
    if (*request == MPI_REQUEST_NULL) {
        finish(before, true);
    }
    return result;
}

int MPI_Request_free(MPI_Request* request) {
    requests.erase(*request);
    return PMPI_Request_free(request);
}

int MPI_Put(const void* origin, int count, MPI_Datatype type, int peer, MPI_Aint at, int target_count,
            MPI_Datatype target_type, MPI_Win window) {
    return PMPI_Put(outgoing("Put", origin, count, type, peer, at), count, type, peer, at, target_count, target_type,
                    window);
}

int MPI_Accumulate(const void* origin, int count, MPI_Datatype type, int peer, MPI_Aint at, int target_count,
                   MPI_Datatype target_type, MPI_Op op, MPI_Win window) {
    return PMPI_Accumulate(outgoing("Accumulate", origin, count, type, peer, at), count, type, peer, at, target_count,
                           target_type, op, window);
}

int MPI_Get(void* origin, int count, MPI_Datatype type, int peer, MPI_Aint at, int target_count,
            MPI_Datatype target_type, MPI_Win window) {
    incoming(receiving("Get", origin, count, type, peer), at);
    return PMPI_Get(origin, count, type, peer, at, target_count, target_type, window);
}

int MPI_Get_accumulate(const void* origin, int count, MPI_Datatype type, void* result, int result_count,
                       MPI_Datatype result_type, int peer, MPI_Aint at, int target_count, MPI_Datatype target_type,
                       MPI_Op op, MPI_Win window) {
    incoming(fetching("Get_accumulate", origin, result, count, type, peer), at);
    return PMPI_Get_accumulate(origin, count, type, result, result_count, result_type, peer, at, target_count,
                               target_type, op, window);
}

int MPI_Fetch_and_op(const void* origin, void* result, MPI_Datatype type, int peer, MPI_Aint at, MPI_Op op,
                     MPI_Win window) {
    incoming(fetching("Fetch_and_op", origin, result, 1, type, peer), at);
    return PMPI_Fetch_and_op(origin, result, type, peer, at, op, window);
}

int MPI_Compare_and_swap(const void* origin, const void* compare, void* result, MPI_Datatype type, int peer,
                         MPI_Aint at, MPI_Win window) {
    incoming(fetching("Compare_and_swap", origin, result, 1, type, peer), at);
    return PMPI_Compare_and_swap(origin, compare, result, type, peer, at, window);
}

int MPI_Win_flush(int peer, MPI_Win window) { return end_epoch("Win_flush", PMPI_Win_flush(peer, window)); }
int MPI_Win_flush_local(int peer, MPI_Win window) {
    return end_epoch("Win_flush_local", PMPI_Win_flush_local(peer, window));
}
int MPI_Win_unlock(int peer, MPI_Win window) { return end_epoch("Win_unlock", PMPI_Win_unlock(peer, window)); }
int MPI_Win_unlock_all(MPI_Win window) { return end_epoch("Win_unlock_all", PMPI_Win_unlock_all(window)); }
int MPI_Win_fence(int assertions, MPI_Win window) { return end_epoch("Win_fence", PMPI_Win_fence(assertions, window)); }
int MPI_Win_complete(MPI_Win window) { return end_epoch("Win_complete", PMPI_Win_complete(window)); }

int MPI_Win_lock(int type, int peer, int assertions, MPI_Win window) {
    return noted("Win_lock", PMPI_Win_lock(type, peer, assertions, window), type);
}

int MPI_Win_create(void* base, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, MPI_Win* window) {
    return noted("Win_create", PMPI_Win_create(base, bytes, unit, info, comm, window));
}

int MPI_Win_allocate(MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void* base, MPI_Win* window) {
    return noted("Win_allocate", PMPI_Win_allocate(bytes, unit, info, comm, base, window));
}

int MPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win* window) {
    return noted("Win_create_dynamic", PMPI_Win_create_dynamic(info, comm, window));
}

#ifdef HAVE_MPI_PARTITIONED
int MPI_Psend_init(SentPartitions buffer, int parts, MPI_Count count, MPI_Datatype type, int peer, int tag,
                   MPI_Comm comm, MPI_Info info, MPI_Request* request) {
    return track(sending("Psend_init", buffer, parts * count, type, peer), request,
                 PMPI_Psend_init(buffer, parts, count, type, peer, tag, comm, info, request));
}

int MPI_Precv_init(void* buffer, int parts, MPI_Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                   MPI_Info info, MPI_Request* request) {
    return track(receiving("Precv_init", buffer, parts * count, type, peer), request,
                 PMPI_Precv_init(buffer, parts, count, type, peer, tag, comm, info, request));
}

int MPI_Pready(int part, MPI_Request request) { return noted("Pready", PMPI_Pready(part, request)); }
#endif
}
