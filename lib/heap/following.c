#include "lib/heap/following.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/heap/allocator.h"
#include "lib/heap/early.h"
#include "lib/heap/objects.h"
#include "lib/heap/pool.h"
#include "lib/interpose/creation.h"
#include "lib/interpose/origin.h"

EXPORTED const bool follows_heap SHARED(follows_heap) = true;
const bool times_thread_creation = false;

_Thread_local struct heap_thread heap_thread;

static _Atomic bool follows_at_first = true;
_Atomic bool *_Atomic is_following = &follows_at_first;

static _Atomic bool saw_own_request;
static _Atomic bool follows_objects_alone; /* for the sampler, with no heap profile */
static struct code_range core;
static const FILE *standard_files[2]; /* as the C library made them */
static const void *exception_reserve; /* of libstdc++, for when memory has run out */

/* The core may hold a lock that a new site would need, so it is known without a walk. */
ALWAYS_INLINE bool is_own(const struct request *request)
{
    return this_thread == &ignored_thread || code_range_has(core, request->caller.return_address);
}

bool is_profilers_request(const struct request *request)
{
    return is_own(request);
}

/* A routine whose timer is off or paused is known by its wrapper, which a short stack may lack. */
OUT_OF_LINE static void look_for_mpi_call(struct site *site, struct walker *walker,
                                          const struct request *request, unsigned depth)
{
    struct frame *allocating = site->stack.frames[site->stack.runtime_count];
    walker_walk(walker, &request->caller, MOST_STACK_DEPTH, &site->stack);
    site->is_in_mpi = stack_has_mpi_wrapper(&site->stack);
    allocating->allocates_for_user = !site->is_in_mpi;
    stack_shorten(&site->stack, depth);
}

ALWAYS_INLINE bool may_hide_mpi_call(const struct site *site, unsigned depth)
{
    const struct stack *stack = &site->stack;
    return stack->count == stack->runtime_count + depth &&
           !stack->frames[stack->runtime_count]->allocates_for_user && !site->is_in_mpi &&
           !(site->timer && site->timer->kind == NODE_MPI);
}

ALWAYS_INLINE void find_site(struct site *site, struct recorder *recorder,
                             const struct request *request, size_t size)
{
    const struct settings *settings = process_settings();
    bool is_early = !recorder->writer.stream;
    bool is_small = !is_early && omits_stack(settings, size);
    unsigned depth = is_early ? EARLY_DEPTH : settings->heap_depth;
    /* Rank 0 has turned measuring off. */
    if (UNLIKELY(!is_early && !settings->enable))
        stop_following();
    if (is_small || LOAD(sites_are_too_many))
        depth = 1;
    walker_walk(&recorder->walker, &request->caller, depth, &site->stack);
    site->thread = this_thread;
    site->timer = LOAD(this_thread->current);
    site->function = request->function;
    site->is_in_mpi = interposed_thread.is_foreign;
    site->omits_stack = is_small;
    if (UNLIKELY(may_hide_mpi_call(site, depth)) && !is_early)
        look_for_mpi_call(site, &recorder->walker, request, depth);
}

void follow_allocation(const struct request *request, const void *block, size_t size)
{
    if (UNLIKELY(size >= LOAD(sampling_block_threshold)) && !is_own(request))
        object_begins((struct large_block){(uintptr_t)block, size, false, heap_thread.filling_since,
                                           &request->caller});
    if (LOAD(follows_objects_alone))
        return;
    if (UNLIKELY(is_own(request))) {
        /* An event that still waits may have the same address. */
        if (is_constructed)
            ledger_enter((uintptr_t)block, OWN_SITE, 0);
        else
            saw_own_request = true;
        return;
    }
    struct recorder *recorder = this_recorder(true);
    if (UNLIKELY(!recorder))
        return;
    ledger_expect((uintptr_t)block);
    struct site site;
    find_site(&site, recorder, request, size);
    if (LIKELY(recorder->writer.stream))
        write_allocation(recorder, &site, (uintptr_t)block, size);
    else
        early_keep((struct event){EVENT_ALLOCATE, (uintptr_t)block, size}, &site);
}

/* The profiler's own work may hold the locks of the streams, so it neither opens nor flushes one.
 */
static struct recorder *recorder_for_giving_back(void)
{
    struct recorder *recorder = heap_thread.recorder;
    if (this_thread != &ignored_thread || !is_constructed)
        return this_recorder(false);
    bool has_room =
        recorder && recorder->writer.stream && stream_room(recorder->writer.stream) >= EVENT_ROOM;
    return has_room ? recorder : NULL;
}

void follow_event(const struct request *request, struct event event)
{
    if (event.kind == EVENT_HOLD || event.kind == EVENT_UNMAP)
        objects_see_free(event.address);
    else if (request && event.size >= LOAD(sampling_block_threshold))
        object_begins((struct large_block){event.address, event.size, true, 0, &request->caller});
    if (LOAD(follows_objects_alone))
        return;
    struct recorder *recorder = request ? this_recorder(true) : recorder_for_giving_back();
    if (!recorder)
        return;
    struct site site = {0};
    if (request)
        find_site(&site, recorder, request, event.size);
    if (recorder->writer.stream)
        write_event(recorder, event, &site);
    else
        early_keep(event, request ? &site : NULL);
}

OUT_OF_LINE static void follow_free_slowly(uintptr_t address)
{
    ledger_place *place = ledger_find(address);
    if (place && (ledger_site(LOAD(*place)) == OWN_SITE || !recorder_for_giving_back()))
        STORE(*place, 0);
    else
        follow_event(NULL, (struct event){EVENT_FREE, address, 0});
}

void follow_free(const void *block)
{
    objects_see_free((uintptr_t)block);
    if (LOAD(follows_objects_alone))
        return;
    if (LIKELY(heap_thread.recorder && !heap_thread.borrows && this_thread != &ignored_thread))
        write_free(heap_thread.recorder, (uintptr_t)block);
    else
        follow_free_slowly((uintptr_t)block);
}

/* A child shares the streams with its parent, and other fork handlers allocate before ours runs. */
static void keep_children_out(void)
{
    size_t size = (size_t)getpagesize();
    _Atomic bool *flag = pages_take(size);
    if (flag) {
        madvise(flag, size, MADV_WIPEONFORK);
        *flag = true;
        is_following = flag;
    }
    pthread_atfork(NULL, NULL, stop_following);
}

static bool receives_calls(void)
{
    void *(*allocate)(size_t) = (void *(*)(size_t))dlsym(RTLD_DEFAULT, "malloc");
    void (*release)(void *) = (void (*)(void *))dlsym(RTLD_DEFAULT, "free");
    saw_own_request = false;
    release(allocate(1));
    if (!saw_own_request && process_settings()->heap)
        note("the heap is not profiled, as the program has a malloc of its own or one is preloaded "
             "after profrun has started it; link the allocator as a shared library, or set "
             "LD_PRELOAD before profrun");
    return saw_own_request;
}

__attribute__((constructor)) static void at_load(void)
{
    struct aside aside = step_aside();
    allocator_finish_start();
    core = code_range_of(&ignored_thread);
    standard_files[0] = dlsym(RTLD_DEFAULT, "_IO_2_1_stdin_");
    standard_files[1] = dlsym(RTLD_DEFAULT, "_IO_2_1_stdout_");
    void *in_libstdcxx = dlsym(RTLD_DEFAULT, "_ZN9__gnu_cxx9__freeresEv");
    dlerror();
    struct code_range libstdcxx = code_range_of(in_libstdcxx);
    const struct settings *settings =
        process_start() && process_is_enabled() ? process_settings() : NULL;
    bool wants_objects = settings && settings->sample && settings->sample_data;
    bool can_follow = settings && (settings->heap || wants_objects) && receives_calls();
    bool is_wanted = can_follow && settings->heap;
    follows_objects_alone = can_follow && !is_wanted;
    if (is_wanted)
        let_threads_keep_recorders();
    struct writer writer = {0};
    if (follows_objects_alone || (is_wanted && writer_open(&writer)))
        keep_children_out();
    else
        stop_following();

    heap_thread.is_inside = true;
    struct recorder *recorder = take_first_if_early();
    recorder->writer = writer;
    exception_reserve = early_block_of(libstdcxx);
    early_finish(recorder);
    if (can_follow && wants_objects)
        sampling_block_threshold = settings->sample_threshold;
    is_constructed = true;
    recorder->is_taken = false;
    heap_thread.is_inside = false;
    step_back(aside);
}

__attribute__((destructor)) static void at_exit(void)
{
    if (!heap_enter())
        return;
    /* The libraries never free these, which is no leak of the program's. */
    if (exception_reserve)
        follow_free(exception_reserve);
    for (size_t i = 0; i < LENGTH_OF(standard_files); i++)
        if (standard_files[i] && standard_files[i]->_IO_buf_base)
            follow_free(standard_files[i]->_IO_buf_base);
    follow_event(NULL, (struct event){.kind = EVENT_EXIT});
    heap_leave();
}
