/* OpenMP's regions, tasks and waits, through the tools interface of its runtime. */
#include "config.h"

#ifdef HAVE_OMPT
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <omp-tools.h>

#include "lib/base/files.h"
#include "lib/core/paths.h"
#include "lib/core/process.h"
#include "lib/core/sites.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/core/tracing.h"
#include "lib/core/tree.h"
#include "lib/format/format.h"

#define PARALLEL "omp parallel"
#define LOOP "omp loop"
#define SECTIONS "omp sections"
#define TASK "omp task"
#define WAITING GROUP_OPENMP "|" GROUP_WAIT
#define NOT_STARTED 1 /* in the lowest bit of a task's path */

/* One execution of a parallel region. */
struct region {
    const struct node *path;
    const struct node *outside;
    const void *site;
    unsigned most_threads;
    struct thread *_Atomic workers[];
};

/* While a worker is in a region, its `idle_since` is this: later than any time. */
static uint64_t busy_in(const struct region *region)
{
    return ~(uint64_t)(uintptr_t)region;
}

#define PER_THREAD static _Thread_local __attribute__((tls_model("initial-exec")))
PER_THREAD const void *site_of_region; /* on a worker */
PER_THREAD uint64_t region_of_worker;
PER_THREAD uint64_t asked_for_lock;

/* For some constructs the runtime gives an address of its own. */
static const void *in_program(struct thread *thread, const void *site)
{
    const struct module *module = site ? site_locate(thread, site).module : NULL;
    return module && strncmp(base_name(module->path), "libomp", strlen("libomp")) == 0 ? NULL
                                                                                       : site;
}

static struct node *child_here(struct thread *thread, const char *groups, const char *name,
                               const void *site)
{
    return thread ? path_child_at(thread, LOAD(thread->current), groups, name,
                                  in_program(thread, site))
                  : NULL;
}

static void begin(const char *groups, const char *name, const void *site)
{
    struct thread *thread = measured_thread();
    struct node *node = child_here(thread, groups, name, site);
    if (node)
        tree_enter(thread, node);
}

/* A worker's time after the end of its region is not the region's. */
static void leave_to(struct thread *thread, const struct node *ancestor)
{
    uint64_t ended = LOAD(thread->idle_since);
    while (LOAD(thread->current) != ancestor)
        tree_leave_by(thread, ended ? ended : UINT64_MAX);
}

static bool is_named(const struct node *node, const char *name)
{
    return node->kind == NODE_TIMER && strcmp(node->text, name) == 0;
}

static void end(const char *name)
{
    struct thread *thread = measured_thread();
    const struct node *node = thread ? LOAD(thread->current) : NULL;
    while (node && !is_named(node, name) && !is_named(node, PARALLEL) && !is_named(node, TASK))
        node = node->parent;
    if (node && is_named(node, name))
        leave_to(thread, node->parent);
}

static void begin_or_end(ompt_scope_endpoint_t endpoint, const char *groups, const char *name,
                         const void *site)
{
    if (endpoint == ompt_scope_begin)
        begin(groups, name, site);
    else if (endpoint == ompt_scope_end)
        end(name);
}

static void parallel_begins(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                            unsigned threads, int flags, const void *site)
{
    (void)task, (void)frame, (void)flags;
    struct thread *thread = measured_thread();
    struct region *region = parallel->ptr =
        thread ? calloc(1, sizeof *region + threads * sizeof region->workers[0]) : NULL;
    if (!region)
        return;
    region->site = site;
    region->most_threads = threads;
    region->outside = LOAD(thread->current);
    begin(GROUP_OPENMP, PARALLEL, site);
    region->path = LOAD(thread->current);
    trace_thread_action(thread, THREAD_FORKS, (uintptr_t)region);
}

static void parallel_ends(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *site)
{
    (void)task, (void)flags, (void)site;
    struct region *region = parallel->ptr;
    if (!region)
        return;
    /* The workers hear of the end only when they are next woken, which may have happened. */
    uint64_t now = timebase_now();
    for (unsigned i = 1; i < region->most_threads; i++) {
        struct thread *worker = region->workers[i];
        if (worker)
            atomic_compare_exchange_strong(&worker->idle_since, &(uint64_t){busy_in(region)}, now);
    }
    trace_thread_action(this_thread, THREAD_JOINS, (uintptr_t)region);
    if (region->path != region->outside)
        end(PARALLEL);
    parallel->ptr = NULL;
    free(region);
}

static void count_call(struct thread *thread, const char *name)
{
    if (is_named(LOAD(thread->current), name))
        tree_count_call(thread);
}

static void implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                          unsigned threads, unsigned index, int flags)
{
    (void)task, (void)threads, (void)flags;
    struct thread *thread = index > 0 ? measured_thread() : NULL;
    struct region *region = endpoint == ompt_scope_begin && parallel ? parallel->ptr : NULL;
    if (thread && region) {
        site_of_region = region->site;
        thread->idle_since = busy_in(region);
        if (index < region->most_threads)
            region->workers[index] = thread;
        path_move_to(thread, region->path);
        count_call(thread, PARALLEL);
        trace_thread_action(thread, THREAD_BEGINS, (uintptr_t)region);
        region_of_worker = (uintptr_t)region;
    } else if (thread && endpoint == ompt_scope_end && thread->idle_since) {
        trace_thread_action(thread, THREAD_ENDS, region_of_worker);
        leave_to(thread, thread->root);
        STORE(thread->idle_since, 0);
        site_of_region = NULL;
    }
}

static void work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                 ompt_data_t *task, uint64_t count, const void *site)
{
    (void)parallel, (void)task, (void)count;
    /* Later runtimes tell the schedules of loops apart, from 10 on. */
    if (kind == ompt_work_loop || (int)kind >= 10)
        begin_or_end(endpoint, GROUP_OPENMP, LOOP, site ? site : site_of_region);
    else if (kind == ompt_work_sections)
        begin_or_end(endpoint, GROUP_OPENMP, SECTIONS, site ? site : site_of_region);
}

/* A cancelled construct reports no end of its own. */
static void cancelled(ompt_data_t *task, int flags, const void *site)
{
    (void)task, (void)site;
    if (flags & (ompt_cancel_loop | ompt_cancel_sections))
        end(flags & ompt_cancel_loop ? LOOP : SECTIONS);
}

/* Only the first thread gets the place of a closing barrier, so none is recorded. */
static void waits(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                  ompt_data_t *task, const void *site)
{
    (void)parallel, (void)task;
    if (kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup)
        begin_or_end(endpoint, WAITING, "omp taskwait", site);
    else if (kind != ompt_sync_region_reduction)
        begin_or_end(endpoint, WAITING, "omp barrier",
                     kind == ompt_sync_region_barrier_explicit ? site : NULL);
}

/* A failed test of a lock has no second call, so the wait is entered only when it is over. */
static void asks_for_lock(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                          ompt_wait_id_t lock, const void *site)
{
    (void)kind, (void)hint, (void)implementation, (void)lock, (void)site;
    asked_for_lock = timebase_now();
}

static void gets_lock(ompt_mutex_t kind, ompt_wait_id_t lock, const void *site)
{
    const char *name = kind == ompt_mutex_critical  ? "omp critical"
                       : kind == ompt_mutex_ordered ? "omp ordered"
                                                    : "omp lock";
    struct thread *thread = measured_thread();
    struct node *node = child_here(thread, WAITING, name, site);
    if (!node)
        return;
    tree_enter_since(thread, node, asked_for_lock);
    trace_thread_action(thread, THREAD_WAITED, lock);
    tree_leave(thread);
}

/* Tasks that make tasks stay side by side, or recursion would give each its own path. */
static void task_created(ompt_data_t *creator, const ompt_frame_t *frame, ompt_data_t *task,
                         int flags, int has_dependences, const void *site)
{
    (void)creator, (void)frame, (void)has_dependences;
    struct thread *thread = flags & ompt_task_explicit ? measured_thread() : NULL;
    if (!thread)
        return;
    struct node *parent = LOAD(thread->current);
    for (struct node *node = parent; node; node = node->parent)
        if (is_named(node, TASK))
            parent = node->parent;
    char *node =
        (char *)path_child_at(thread, parent, GROUP_OPENMP, TASK, in_program(thread, site));
    task->ptr = node ? node + NOT_STARTED : NULL;
}

static void task_switched(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    (void)status;
    struct thread *thread = prior && next ? measured_thread() : NULL;
    if (!thread)
        return;
    uintptr_t starts = (uintptr_t)next->ptr & NOT_STARTED;
    next->ptr = (char *)next->ptr - starts;
    prior->ptr = (void *)path_move_to(thread, next->ptr);
    if (starts)
        count_call(thread, TASK);
}

static int initialise(ompt_function_lookup_t look_up, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    if (!set)
        return 0;
    set(ompt_callback_parallel_begin, (ompt_callback_t)parallel_begins);
    set(ompt_callback_parallel_end, (ompt_callback_t)parallel_ends);
    set(ompt_callback_implicit_task, (ompt_callback_t)implicit_task);
    set(ompt_callback_work, (ompt_callback_t)work);
    set(ompt_callback_cancel, (ompt_callback_t)cancelled);
    set(ompt_callback_sync_region_wait, (ompt_callback_t)waits);
    set(ompt_callback_mutex_acquire, (ompt_callback_t)asks_for_lock);
    set(ompt_callback_mutex_acquired, (ompt_callback_t)gets_lock);
    set(ompt_callback_task_create, (ompt_callback_t)task_created);
    set(ompt_callback_task_schedule, (ompt_callback_t)task_switched);
    return 1;
}

static void finalise(ompt_data_t *data)
{
    (void)data;
}

/* A tool that the user has named takes the one place that the runtime has. */
ompt_start_tool_result_t *ompt_start_tool(unsigned omp_version, const char *runtime_version)
{
    (void)omp_version, (void)runtime_version;
    static ompt_start_tool_result_t tool = {initialise, finalise, {0}};
    bool wanted = measured_thread() && process_settings()->openmp && !getenv("OMP_TOOL_LIBRARIES");
    return wanted ? &tool : NULL;
}
#endif
