/* Timing MPI calls. Nothing here depends on which MPI it is. */
#ifndef CORE_CALLS_H
#define CORE_CALLS_H

#include "lib/core/database.h"
#include "lib/core/modules.h"
#include "lib/format/format.h"

/* One routine, called from one place on one path. */
struct mpi_node {
    struct node node;
    const void *frame; /* of the wrapper, while the call is open */
    /* The last message sent from here. Its length is known only for a predefined type. */
    struct {
        struct flow *flow;
        uintptr_t type;
        int64_t count;
        uint64_t bytes;
    } last;
    _Atomic uint64_t sent;
    _Atomic uint64_t received;
    _Atomic uint64_t latest; /* a duration that the rest lack so far; negative if none */
    _Atomic uint64_t shortest;
    _Atomic uint64_t longest;
    uint64_t
        usual_range; /* of durations from `shortest` that are no new extreme and have a bucket */
    /* Bytes of requests that it started. Any thread may complete those. */
    _Atomic uint64_t sent_later;
    _Atomic uint64_t received_later;
    _Atomic uint64_t durations[DURATION_BUCKETS];
    const void *site;
    unsigned frame_count;
    struct location frames[];
};

/* Takes the bytes of calls that are not counted, such as those during a pause. */
extern struct mpi_node uncounted_call SHARED(uncounted_call);

struct call {
    struct mpi_node *node; /* NULL if the call is not the program's, or nothing is measured */
    uint64_t started;      /* 0 if it is not to be counted */
};

struct call call_begin_slowly(const char *routine, const void *site, const void *frame)
    SHARED(call_begin_slowly);
struct mpi_node *call_end_slowly(struct call call) SHARED(call_end_slowly);

/* `routine` must be the same pointer each time, and stay valid. */
ALWAYS_INLINE struct call call_begin(const char *routine, const void *site, const void *frame)
{
    struct thread *thread = this_thread;
    struct node *node = *thread->guess;
    if (UNLIKELY(node->key != site || node->text != routine || LOAD(thread->detour)))
        return call_begin_slowly(routine, site, frame);
    struct mpi_node *mpi_node = (struct mpi_node *)node;
    mpi_node->frame = frame;
    ADD(node->calls, 1);
    uint64_t now = fast_now(thread);
    node_enter(thread, node, now);
    return (struct call){mpi_node, now};
}

void record_extreme_duration(struct mpi_node *node, uint64_t ticks) SHARED(record_extreme_duration);

/* The histogram lags one call behind. A store whose address waits for the cycle counter would hold
 * up the program's next loads. */
ALWAYS_INLINE void file_latest_duration(struct mpi_node *node)
{
    uint64_t ticks = LOAD(node->latest);
    if (LIKELY(ticks - LOAD(node->shortest) < node->usual_range))
        ADD(node->durations[duration_bucket_unbounded(ticks)], 1);
    else
        record_extreme_duration(node, ticks);
}

/* Returns the node that the call's bytes belong to; never NULL. */
ALWAYS_INLINE struct mpi_node *call_end(struct call call)
{
    struct thread *thread = this_thread;
    if (UNLIKELY(LOAD(thread->detour) || LOAD(thread->current) != (struct node *)call.node ||
                 !call.started))
        return call_end_slowly(call);
    uint64_t now = fast_now(thread);
    node_leave(thread, &call.node->node, now);
    file_latest_duration(call.node);
    STORE(call.node->latest, now - call.started);
    return call.node;
}

/* The same two as functions, for wrappers where size matters more than a few cycles. */
struct call call_begin_compact(const char *routine, const void *site, const void *frame)
    SHARED(call_begin_compact);
struct call call_begin_fortran(const char *routine, const void *site, const void *frame)
    SHARED(call_begin_fortran);
struct mpi_node *call_end_compact(struct call call) SHARED(call_end_compact);

/* An error handler can leave an MPI call by longjmp or an exception. This ends such calls, given
 * the frame of a later one. */
void calls_leave_abandoned(struct thread *thread, const void *frame);

/* The thread's time in MPI so far. Any thread may ask. */
uint64_t calls_total_ticks(const struct thread *thread);

#endif
