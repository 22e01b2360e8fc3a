// MPICH spins while it waits, so ranks that share a core take milliseconds for each message. This makes them yield.

#include <dlfcn.h>
#include <sched.h>

extern "C" unsigned ucp_worker_progress(void* worker) {
    // Open MPI loads UCX as a plug-in, where RTLD_NEXT does not look.
    static auto* const progress =
        reinterpret_cast<unsigned (*)(void*)>(dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress"));
    const unsigned events = progress(worker);
    if (events == 0) {
        sched_yield();
    }
    return events;
}
