/* Preloaded when there are more ranks than cores: MPICH on UCX spins through its whole time slice
 * while it waits. */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*progress)(void *);
    if (!progress)
        progress =
            (unsigned (*)(void *))dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress");
    unsigned events = progress(worker);
    if (events == 0)
        sched_yield();
    return events;
}
