#include "lib/core/calls.h"

#include <string.h>

#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/root.h"
#include "lib/core/selection.h"
#include "lib/core/sites.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/core/tracing.h"
#include "lib/core/traffic.h"
#include "lib/core/tree.h"
#include "lib/core/unwind.h"

struct mpi_node uncounted_call = {.last.flow = &no_flow};

static _Atomic bool fortran_is_wrapped;

/* Bindings, ROMIO and other tools call MPI too. The program's callbacks inside MPI do count. */
static bool is_internal(const struct node *current, const char *routine, struct location site)
{
    enum module_role role = site.module ? LOAD(site.module->role) : MODULE_PROGRAM;
    /* Without Fortran wrappers, the binding's calls are all that we see of the program's. */
    if (role == MODULE_MPI || (role == MODULE_BINDING && LOAD(fortran_is_wrapped)))
        return true;
    if (current->kind != NODE_MPI)
        return false;
    /* A binding may jump to the C function of the same name, and so seem to be our own wrapper. */
    return role != MODULE_PROGRAM ||
           (current->text != routine && strcmp(current->text, routine) == 0);
}

/* A call that is made from no deeper in the stack shows it, as does a return address that is gone.
 */
static bool was_abandoned(const struct mpi_node *open, const void *frame)
{
    if ((uintptr_t)frame >= (uintptr_t)open->frame)
        return true;
#ifdef __x86_64__
    return ((const void *const *)open->frame)[-1] != open->site;
#else
    return false;
#endif
}

void calls_leave_abandoned(struct thread *thread, const void *frame)
{
    for (const struct node *open; (open = LOAD(thread->current))->kind == NODE_MPI &&
                                  was_abandoned((const struct mpi_node *)open, frame);)
        tree_leave(thread);
}

static struct node *find_or_add(struct thread *thread, const char *routine, const void *key,
                                const struct location *frames, unsigned frame_count)
{
    size_t frames_size = frame_count * sizeof *frames;
    uint64_t content = (uintptr_t)routine;
    for (unsigned i = 0; i < frame_count; i++)
        content = hash_mix(content, frames[i].offset);
    struct node *parent = LOAD(thread->current);
    uint64_t hash = child_hash(parent, content);
    struct mpi_node *call;
    for (size_t probe = 0; (call = lookup_next(&thread->by_content, hash, &probe));)
        if (call->node.parent == parent && call->node.text == routine &&
            call->frame_count == frame_count && memcmp(call->frames, frames, frames_size) == 0)
            return &call->node;
    if (frame_count > 1 && tree_is_full()) {
        note("there are too many call paths, so new stacks are cut to the call site; lower "
             "PROFMPI_STACK_DEPTH or raise PROFMPI_MAX_PATHS");
        return find_or_add(thread, routine, key, frames, 1);
    }

    struct aside aside = step_aside();
    struct node *node =
        tree_new_node(thread, sizeof *call + frames_size, NODE_MPI, GROUP_MPI, routine);
    if (node) {
        node->text = routine;
        call = (struct mpi_node *)node;
        call->last.flow = &no_flow;
        call->latest = call->shortest = UINT64_MAX;
        call->frame_count = frame_count;
        memcpy(call->frames, frames, frames_size);
        if (!tree_add(thread, parent, node, content, key))
            node = NULL;
    }
    step_back(aside);
    return node;
}

OUT_OF_LINE static struct node *node_with_callers(struct thread *thread, const char *routine,
                                                  const void *site, unsigned depth)
{
    const void *addresses[MOST_STACK_DEPTH];
    struct location frames[MOST_STACK_DEPTH];
    struct aside aside = step_aside();
    unsigned count = unwind_from(site, addresses, depth);
    step_back(aside);
    for (unsigned i = 0; i < count; i++)
        frames[i] = site_locate(thread, addresses[i]);
    return find_or_add(thread, routine, NULL, frames, count);
}

static struct node *node_for_call(struct thread *thread, const char *routine, const void *site)
{
    unsigned depth = LOAD(thread->detour) ? process_settings()->stack_depth : 1;
    struct node *node = depth == 1 ? tree_find_by_key(thread, site, routine) : NULL;
    if (node)
        return node;
    struct location location = site_locate(thread, site);
    if (is_internal(LOAD(thread->current), routine, location))
        return NULL;
    if (LOAD(selection_hides_timers) &&
        selection_is_off(thread, routine, hash_text(routine), GROUP_MPI)) {
        STORE(database()->span.lacks_calls, true);
        return &uncounted_call.node;
    }
    if (depth > 1)
        return node_with_callers(thread, routine, site, depth);
    bool permanent = location.module && location.module->permanent;
    return find_or_add(thread, routine, permanent ? site : NULL, &location, 1);
}

OUT_OF_LINE static struct call begin_unguessed(const char *routine, const void *site,
                                               const void *frame)
{
    struct thread *thread = measured_thread();
    if (!thread)
        return (struct call){0};
    calls_leave_abandoned(thread, frame);
    struct mpi_node *call = (struct mpi_node *)node_for_call(thread, routine, site);
    if (!call || call == &uncounted_call)
        return (struct call){call, 0};
    call->frame = frame;
    call->site = site;
    bool paused = LOAD(thread->detour) & DETOUR_PAUSED;
    uint64_t now = tree_enter(thread, &call->node);
    return (struct call){call, paused ? 0 : now};
}

static bool guess_suffices(const struct thread *thread)
{
    return !(LOAD(thread->detour) & ~(unsigned)(DETOUR_FEATURES | DETOUR_TRACE)) &&
           process_settings()->stack_depth == 1;
}

struct call call_begin_slowly(const char *routine, const void *site, const void *frame)
{
    struct thread *thread = this_thread;
    struct node *node = *thread->guess;
    bool is_plain = is_plainly_traced(thread, node);
    if (node->key != site || node->text != routine || !(is_plain || guess_suffices(thread)))
        return begin_unguessed(routine, site, frame);
    struct mpi_node *call = (struct mpi_node *)node;
    call->frame = frame;
    return (struct call){call,
                         is_plain ? node_enter_traced(thread, node) : tree_enter(thread, node)};
}

void record_extreme_duration(struct mpi_node *node, uint64_t ticks)
{
    /* There is none yet, or the thread moved to a core whose counter is behind. */
    if ((int64_t)ticks < 0)
        return;
    uint64_t shortest = ticks < LOAD(node->shortest) ? ticks : LOAD(node->shortest);
    uint64_t longest = ticks > LOAD(node->longest) ? ticks : LOAD(node->longest);
    STORE(node->shortest, shortest);
    STORE(node->longest, longest);
    bool has_bucket = shortest > 0 && duration_bucket(longest) < DURATION_BUCKETS - 1;
    node->usual_range = has_bucket ? longest - shortest + 1 : 0;
    ADD(node->durations[duration_bucket(ticks)], 1);
}

struct mpi_node *call_end_slowly(struct call call)
{
    if (!call.node)
        return &uncounted_call;
    /* A callback may have left timers open inside the call, or stopped one around it. */
    struct thread *thread = this_thread;
    const struct node *open = LOAD(thread->current);
    while (open && open != &call.node->node)
        open = open->parent;
    if (open) {
        tree_leave_to(thread, open);
        uint64_t now = is_plainly_traced(thread, open) ? node_leave_traced(thread, &call.node->node)
                                                       : tree_leave(thread);
        if (call.started) {
            file_latest_duration(call.node);
            STORE(call.node->latest, now - call.started);
        }
    }
    return call.started ? call.node : &uncounted_call;
}

struct call call_begin_compact(const char *routine, const void *site, const void *frame)
{
    return call_begin(routine, site, frame);
}

struct call call_begin_fortran(const char *routine, const void *site, const void *frame)
{
    if (UNLIKELY(!LOAD(fortran_is_wrapped)))
        STORE(fortran_is_wrapped, true);
    return call_begin(routine, site, frame);
}

struct mpi_node *call_end_compact(struct call call)
{
    return call_end(call);
}

uint64_t calls_total_ticks(const struct thread *thread)
{
    uint64_t total = 0;
    for (const struct node *node = thread->root; node; node = node->next) {
        if (node->kind != NODE_MPI)
            continue;
        const struct node *outer = node->parent;
        while (outer && outer->kind != NODE_MPI)
            outer = outer->parent;
        uint64_t ticks = LOAD(node->ticks);
        if (!outer)
            total += tree_settle_ticks(ticks, timebase_now());
    }
    return total;
}
