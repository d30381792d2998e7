/* Where the core meets the trace: the records of a plain entry and exit, and what lib/trace does
 * for all other cases. */
#ifndef CORE_TRACING_H
#define CORE_TRACING_H

#include "lib/core/database.h"
#include "lib/core/stream.h"
#include "lib/format/numbers.h"
#include "lib/format/trace_records.h"

#define ANY_TRACE_DETOUR (DETOUR_TRACE | DETOUR_TRACE_CARE)

/* Two bytes even where one would do, so that no address waits for the cycle counter. */
ALWAYS_INLINE unsigned char *put_head(struct pen *pen, enum record_type type, uint64_t wall)
{
    unsigned char *at = pen->stream->bytes + pen->at;
    uint64_t ticks = wall - pen->last, head = ticks << RECORD_TYPE_BITS | type;
    if (LIKELY(ticks < 1 << (14 - RECORD_TYPE_BITS))) {
        pen->last = wall;
        at[0] = (unsigned char)(head | 0x80);
        at[1] = (unsigned char)(head >> 7);
        return at + 2;
    }
    /* The thread may have moved to a core whose counter is behind. */
    if ((int64_t)ticks < 0)
        return put_uint(at, type);
    pen->last = wall;
    return put_uint(at, head);
}

ALWAYS_INLINE void pen_commit(struct pen *pen, const unsigned char *end)
{
    struct stream *stream = pen->stream;
    pen->at = (uint32_t)(end - stream->bytes);
    stream_commit(stream, end);
}

/* A timer in a signal handler that interrupts a step must leave the pen alone. */
ALWAYS_INLINE void pen_take(struct pen *pen)
{
    pen->holder = __builtin_dwarf_cfa();
    atomic_signal_fence(memory_order_seq_cst);
}

ALWAYS_INLINE void pen_put_down(struct pen *pen)
{
    atomic_signal_fence(memory_order_seq_cst);
    pen->holder = NULL;
}

/* Whether its holder was left by longjmp. */
bool pen_was_dropped(struct pen *pen, const void *frame);

ALWAYS_INLINE bool pen_try_to_take(struct pen *pen)
{
    if (UNLIKELY(pen->holder) && !pen_was_dropped(pen, __builtin_dwarf_cfa()))
        return false;
    pen_take(pen);
    return true;
}

/* Whether the next two will do for a step into or out of the node. */
ALWAYS_INLINE bool is_plainly_traced(const struct thread *thread, const struct node *node)
{
    return LIKELY(LOAD(thread->detour) == DETOUR_TRACE) &&
           LIKELY(thread->pen.at < thread->pen.limit) && LIKELY(!thread->pen.holder) &&
           LIKELY(LOAD(node->tracing) != NODE_MARKS_FRAME);
}

ALWAYS_INLINE uint64_t node_enter_traced(struct thread *thread, struct node *node)
{
    pen_take(&thread->pen);
    ADD(node->calls, 1);
    uint64_t wall = cycle_counter(), now = wall - LOAD(thread->paused_ticks);
    node_enter(thread, node, now);
    if (LIKELY(LOAD(node->tracing) == NODE_TRACED))
        pen_commit(&thread->pen,
                   put_uint(put_head(&thread->pen, RECORD_ENTER, wall), node->number));
    pen_put_down(&thread->pen);
    return now;
}

ALWAYS_INLINE uint64_t node_leave_traced(struct thread *thread, struct node *node)
{
    pen_take(&thread->pen);
    uint64_t wall = cycle_counter(), now = wall - LOAD(thread->paused_ticks);
    node_leave(thread, node, now);
    if (LIKELY(LOAD(node->tracing) == NODE_TRACED))
        pen_commit(&thread->pen, put_head(&thread->pen, RECORD_LEAVE, wall));
    pen_put_down(&thread->pen);
    return now;
}

/* The rest may be called whether or not anything is traced. Times are measured ones. */

/* With the first settings and again with rank 0's. */
void trace_configure(void);
void trace_note_pause(bool paused);

/* A thread has got its tree, or has taken it up again, with the root open since `now`. */
void trace_thread_begins(struct thread *thread, uint64_t now);
void trace_thread_ends(struct thread *thread);
void trace_note_node(struct thread *thread, struct node *node);

/* Before a step reads the counters and the clock. It may take a while if `may_flush`. */
void trace_prepare(struct thread *thread, bool may_flush);

/* After that, with the pen taken, and just before the current node changes. */
void trace_enter(struct thread *thread, const struct node *node, uint64_t now, bool is_call);
void trace_leave(struct thread *thread, uint64_t now);

/* Brings the thread's trace up to date, before its profile is taken. */
void trace_catch_up(struct thread *thread);

/* Things that happen in the current node. `name` must never change. */
void trace_call(struct thread *thread);
void trace_value(struct thread *thread, const char *name, bool per_path, double value);
void trace_count(struct thread *thread, unsigned counter, int64_t amount);
void trace_thread_action(struct thread *thread, enum thread_action action, uint64_t identity)
    SHARED(trace_thread_action);

/* At the start of the current call, since the new thread may be running before that returns. */
void trace_thread_forked(struct thread *thread, uint64_t identity) SHARED(trace_thread_forked);

#endif
