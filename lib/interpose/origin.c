#include "lib/interpose/origin.h"

#include <dlfcn.h>
#include <string.h>

#include "lib/base/loaded.h"
#include "lib/base/prefixes.h"
#include "lib/core/process.h"
#include "lib/core/returns.h"
#include "lib/core/threads.h"
#include "lib/interpose/timed_call.h"
#include "lib/output/lineage.h"

_Thread_local struct interposed_thread interposed_thread __attribute__((tls_model("initial-exec")));

static _Atomic bool constructed;
static _Atomic bool started_by_profrun;

#ifdef DLFO_STRUCT_HAS_EH_DBASE
/* Takes no lock. */
static const char *module_path(const void *address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map->l_name : "";
}
#else
struct search {
    uintptr_t address;
    const char *path;
};

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (!loaded_holds(module, search->address))
        return 0;
    search->path = module->dlpi_name;
    return 1;
}

/* dladdr would wait for a dlopen, whose constructors may be waiting for this thread. */
static const char *module_path(const void *address)
{
    struct search search = {(uintptr_t)address, ""};
    dl_iterate_phdr(search_module, &search);
    return search.path;
}
#endif

static bool is_in_profiler(const void *address)
{
    static const char *const prefixes[] = {"libomp.so", "libiomp5", "libprof.so", "libprof-",
                                           "libprofmpi"};
    const char *path = module_path((const void *)true_return_address((uintptr_t)address));
    return STARTS_WITH_ANY(basename(path), prefixes);
}

bool in_measured_process(void)
{
    return LOAD(constructed) && !process_is_forked_child();
}

bool in_foreign_work(void)
{
    const struct node *current = LOAD(this_thread->current);
    return interposed_thread.is_foreign || this_thread == &ignored_thread ||
           (current && current->kind == NODE_MPI);
}

bool may_be_programs_call(void)
{
    return LOAD(constructed) && !interposed_thread.open_timer && !in_foreign_work() &&
           (LOAD(started_by_profrun) || process_has_measurements());
}

bool is_programs_call(const void *caller)
{
    return may_be_programs_call() && !(caller && is_in_profiler(caller));
}

__attribute__((constructor)) static void at_load(void)
{
    int saved_errno = errno;
    started_by_profrun = lineage() == LINEAGE_STARTED;
    /* Starting allocates, so it must not happen at a wait inside the program's allocator. */
    if (started_by_profrun)
        measured_thread();
    constructed = true;
    errno = saved_errno;
}

static bool has_only_interposed_calls(void)
{
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (thread->events || thread->root->software_counters)
            return false;
        for (const struct node *node = thread->root->next; node; node = node->next)
            if (node->kind != NODE_BUILT_IN && !is_timed_call(node->name))
                return false;
    }
    return true;
}

/* A script around the real program reads files too, which does not earn it a run. */
__attribute__((destructor)) static void at_exit(void)
{
    struct aside aside = step_aside();
    if (started_by_profrun && in_measured_process() && has_only_interposed_calls() &&
        lineage_has_run())
        process_give_up();
    step_back(aside);
}
