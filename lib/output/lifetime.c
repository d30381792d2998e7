/* Where the library meets the start and the end of the process. */
#include <stdlib.h>

#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/output/guard.h"
#include "lib/output/lineage.h"
#include "lib/output/run.h"
#include "lib/output/signals.h"

/* Priority 101 matters in a static link, where the program's own constructors stand beside ours. */
__attribute__((constructor(101))) static void at_load(void)
{
    int saved_errno = errno;
    process_loaded();
    /* Counters cannot be read back in time, so they start now rather than at the first call. */
    if ((getenv(VARIABLE_PREFIX "COUNTERS") || getenv(CONFIG_VARIABLE)) &&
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
