/* A thread's steps through its tree, in all the cases that the fast path leaves. */
#include <signal.h>

#include "lib/core/notes.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/trace/details.h"
#include "lib/trace/pages.h"
#include "lib/trace/switches.h"

#define MOST_UNDOS 32
#define SMALLEST_SIGNAL_FRAME 1024

static uint64_t wall_of(const struct thread *thread, uint64_t now)
{
    return now + LOAD(thread->paused_ticks);
}

static void judge(struct node *node)
{
    const struct trace_plan *plan = trace_plan();
    if (selection_matches_any(plan->marks, node->text))
        STORE(node->tracing, NODE_MARKS_FRAME);
    else if (node->kind != NODE_BUILT_IN && !selection_passes(plan->filter, node->name))
        STORE(node->tracing, NODE_UNTRACED);
}

void trace_note_node(struct thread *thread, struct node *node)
{
    if (thread->tracer && thread->tracer->has_judged_nodes)
        judge(node);
}

static bool has_tracer(struct thread *thread)
{
    if (!thread->tracer &&
        !(thread->tracer = arena_allocate(&thread->arena, sizeof *thread->tracer)))
        note_out_of_memory();
    return thread->tracer != NULL;
}

void trace_thread_begins(struct thread *thread, uint64_t now)
{
    if (!trace_plan() || !has_tracer(thread))
        return;
    uint64_t count = trace_switch_count();
    thread->tracer->next_switch = count > 0 ? count - 1 : 0;
    thread->tracer->born = wall_of(thread, now);
    thread->detour |= DETOUR_TRACE_CARE;
    /* The main thread may never take a step. */
    trace_prepare(thread, false);
}

void trace_thread_ends(struct thread *thread)
{
    if (!thread->tracer)
        return;
    thread->tracer->is_recording = false;
    thread->detour &= ~(unsigned)DETOUR_TRACE;
    page_hand_back(thread);
}

static void judge_nodes(struct thread *thread)
{
    struct tracer *tracer = thread->tracer;
    for (struct node *node = thread->root->next; node; node = node->next)
        judge(node);
    if (trace_plan()->shortest_ticks)
        tracer->undos = arena_allocate(&thread->arena, MOST_UNDOS * sizeof *tracer->undos);
    tracer->has_judged_nodes = true;
}

/* The thread has taken no step since, so it was where it is now. */
static void record_switch(struct thread *thread, bool on, uint64_t wall)
{
    struct tracer *tracer = thread->tracer;
    if (on && !tracer->has_judged_nodes)
        judge_nodes(thread);
    const struct node *position = on ? traced_position(thread) : NULL;
    if ((position != NULL) == tracer->is_recording)
        return;
    if (!thread->pen.stream && thread->pen.last < wall)
        thread->pen.last = wall;
    if (!page_make_room(thread, false))
        return;
    page_counters(thread, wall);
    record_done(thread, put_uint(put_op(&thread->pen, OP_POSITION, wall),
                                 position ? position->number + 1 : 0));
    tracer->is_recording = position != NULL;
}

static void replay_switches(struct thread *thread)
{
    struct retreat retreat = retreat_begin();
    struct tracer *tracer = thread->tracer;
    for (struct trace_switch found; trace_next_switch(&tracer->next_switch, &found);) {
        record_switch(thread, found.on, found.wall > tracer->born ? found.wall : tracer->born);
        if (found.is_mark && thread->number == 0 && tracer->is_recording &&
            page_make_room(thread, false))
            record_mark(thread, found.mark, false, found.wall);
    }
    if (tracer->is_recording)
        thread->detour |= DETOUR_TRACE;
    else
        thread->detour &= ~(unsigned)DETOUR_TRACE;
    retreat_end(&retreat);
}

static void take_care(struct thread *thread)
{
    if (!has_tracer(thread))
        return;
    bool has_edge_ahead = trace_pass_time();
    /* Cleared before the log is read, so that a switch in between sets it again. */
    if (!has_edge_ahead && !(thread->tracer->undos && thread->tracer->is_recording))
        thread->detour &= ~(unsigned)DETOUR_TRACE_CARE;
    if (thread->tracer->next_switch == trace_switch_count())
        return;
    replay_switches(thread);
    thread->detour |= DETOUR_TRACE_CARE;
}

bool pen_was_dropped(struct pen *pen, const void *frame)
{
    stack_t stack;
    /* A handler's frames lie at least a signal's context below those that it interrupts. */
    if ((uintptr_t)frame + SMALLEST_SIGNAL_FRAME < (uintptr_t)pen->holder ||
        (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK))
        return false;
    pen->limit = 0;
    return true;
}

bool trace_begin_record(struct thread *thread, bool may_flush)
{
    if (!(LOAD(thread->detour) & ANY_TRACE_DETOUR) || !pen_try_to_take(&thread->pen))
        return false;
    if (UNLIKELY(LOAD(thread->detour) & DETOUR_TRACE_CARE))
        take_care(thread);
    if (LOAD(thread->detour) & DETOUR_TRACE && page_make_room(thread, may_flush))
        return true;
    pen_put_down(&thread->pen);
    return false;
}

void trace_prepare(struct thread *thread, bool may_flush)
{
    if (trace_begin_record(thread, may_flush))
        pen_put_down(&thread->pen);
}

void trace_enter(struct thread *thread, const struct node *node, uint64_t now, bool is_call)
{
    struct tracer *tracer = thread->tracer;
    struct pen *pen = &thread->pen;
    uint64_t wall = wall_of(thread, now);
    if (LOAD(node->tracing) == NODE_UNTRACED)
        return;
    if (LOAD(node->tracing) == NODE_MARKS_FRAME && is_call)
        record_mark(thread, node->text, true, wall);
    bool is_undoable = tracer->undos && tracer->undo_count < MOST_UNDOS;
    if (is_undoable) {
        struct undo *undo = &tracer->undos[tracer->undo_count++];
        undo->at = pen->at;
        undo->last = pen->last;
        undo->entered = wall;
        if (thread->counter_count)
            memcpy(undo->counters, tracer->counters, sizeof undo->counters);
    }
    page_counters(thread, wall);
    unsigned char *end =
        put_uint(put_head(pen, is_call ? RECORD_ENTER : RECORD_REENTER, wall), node->number);
    if (is_undoable)
        atomic_store_explicit(&pen->stream->tentative,
                              pen->at = (uint32_t)(end - pen->stream->bytes), memory_order_release);
    else
        record_done(thread, end);
}

void trace_leave(struct thread *thread, uint64_t now)
{
    struct tracer *tracer = thread->tracer;
    struct pen *pen = &thread->pen;
    uint64_t wall = wall_of(thread, now);
    if (LOAD(LOAD(thread->current)->tracing) == NODE_UNTRACED)
        return;
    const struct undo *undo = tracer->undo_count ? &tracer->undos[tracer->undo_count - 1] : NULL;
    if (undo && (int64_t)(wall - undo->entered) < (int64_t)trace_plan()->shortest_ticks) {
        tracer->undo_count--;
        STORE(pen->stream->tentative, pen->at = undo->at);
        STORE(pen->stream->revision, LOAD(pen->stream->revision) + 1);
        atomic_signal_fence(memory_order_seq_cst);
        pen->last = undo->last;
        if (thread->counter_count)
            memcpy(tracer->counters, undo->counters, sizeof undo->counters);
        return;
    }
    page_counters(thread, wall);
    record_done(thread, put_head(pen, RECORD_LEAVE, wall));
}

void trace_catch_up(struct thread *thread)
{
    if (!trace_begin_record(thread, false))
        return;
    page_counters(thread, timebase_wall_now());
    trace_end_record(thread, thread->pen.stream->bytes + thread->pen.at);
}
