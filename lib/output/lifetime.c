/* Where the library meets the start and the end of the process. */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/output/guard.h"
#include "lib/output/keeper.h"
#include "lib/output/lineage.h"
#include "lib/output/run.h"
#include "lib/output/signals.h"

/* As part of a plug-in, our thread and our exit handler would outlive its dlclose. */
static void stay_loaded(void)
{
    Dl_info module;
    struct link_map *map = NULL;
    if (dladdr1((const void *)stay_loaded, &module, (void **)&map, RTLD_DL_LINKMAP) && map &&
        map->l_name[0] && !strstr(map->l_name, "libprof.so"))
        dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* Priority 101 matters in a static link, where the program's own constructors stand beside ours. */
__attribute__((constructor(101))) static void at_load(void)
{
    int saved_errno = errno;
    process_loaded();
    keeper_watch_main_thread();
    stay_loaded();
    /* Counters and samples cannot be had back in time, so they do not wait for the first call. */
    if ((getenv(VARIABLE_PREFIX "COUNTERS") || getenv(VARIABLE_PREFIX "SAMPLE") ||
         getenv(CONFIG_VARIABLE)) &&
        lineage() != LINEAGE_DESCENDANT)
        measured_thread();
    errno = saved_errno;
}

static void after_everything(int exit_status, void *unused)
{
    (void)unused;
    signals_let_death_come_first();
    guard_forgo();
    run_finish(exit_status);
}

/* Other libraries' destructors may still stop timers or finalise MPI. A handler that is registered
 * now runs after them all. */
__attribute__((destructor(101))) static void at_exit(void)
{
    if (on_exit(after_everything, NULL) != 0)
        run_finish(0);
}
