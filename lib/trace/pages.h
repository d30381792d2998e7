/* What a thread writes its trace on: frames in a block, which is flushed when it is full. */
#ifndef TRACE_PAGES_H
#define TRACE_PAGES_H

#include "lib/core/tracing.h"

#define KNOWN_TEXTS 32

/* Enough to take back the entry of a call that turns out to be too short. */
struct undo {
    uint32_t at;
    uint64_t last, entered;
    int64_t counters[MOST_MEASURED_COUNTERS];
};

struct tracer {
    uint64_t next_switch;
    uint64_t born; /* the wall tick at which its root was opened */
    bool is_recording;
    bool has_judged_nodes;
    uint32_t next_sequence; /* while it has no stream */

    /* These start anew in each frame. */
    uint64_t last_request;
    uint32_t text_count;
    struct {
        const char *address;
        uint32_t number;
    } texts[KNOWN_TEXTS];

    int64_t counters[MOST_MEASURED_COUNTERS]; /* as last recorded */
    struct undo *undos;
    unsigned undo_count;
};

/* Makes room for one record and its text. False if there is no memory for a block. */
bool page_make_room(struct thread *thread, bool may_flush);

/* Begins a frame now rather than when the present one is full. */
void page_turn(struct thread *thread);

/* For a thread that has ended. */
void page_hand_back(struct thread *thread);

/* The open node that the trace knows of. */
const struct node *traced_position(const struct thread *thread);

static inline unsigned char *put_op(struct pen *pen, enum trace_op op, uint64_t wall)
{
    return put_uint(put_head(pen, RECORD_OTHER, wall), op);
}

/* What precedes it can no longer be taken back. */
static inline void record_done(struct thread *thread, const unsigned char *end)
{
    thread->tracer->undo_count = 0;
    pen_commit(&thread->pen, end);
}

/* Takes the pen and makes room, if the thread is recording and is not in the middle of a step. */
bool trace_begin_record(struct thread *thread, bool may_flush);

static inline void trace_end_record(struct thread *thread, const unsigned char *end)
{
    record_done(thread, end);
    pen_put_down(&thread->pen);
}

/* Writes the text's record unless the frame has it, and returns its number. `is_lasting` says that
 * the address will always hold this text. */
uint32_t page_text(struct thread *thread, const char *text, bool is_lasting);

/* Writes the counters if they have changed, without committing them. */
void page_counters(struct thread *thread, uint64_t wall);

#endif
