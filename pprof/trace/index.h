/* What one pass over a trace finds, so that any part of it can be read without the rest. Times are
 * in ticks. docs/timeline.md describes the stored form. */
#ifndef PPROF_TRACE_INDEX_H
#define PPROF_TRACE_INDEX_H

#include "pprof/model/stream_index.h"
#include "pprof/trace/clock.h"
#include "pprof/util/messages.h"

#define NO_TICK (-1)

struct trace_frame {
    int64_t first_tick, last_tick;
    uint32_t block;        /* among the chunks of its stream */
    uint32_t offset, size; /* in that block, once it is decompressed */
    uint32_t last_node;    /* the position at its end, or NO_INDEX */
    uint64_t checksum;
    bool after_gap; /* what came before it is lost */
    uint32_t messages, marks, flushes;
    uint64_t events_before; /* in its stream */
    uint64_t events, bytes_sent;
    int64_t mpi_ticks, flush_ticks;
    struct cursor thumbnail;
};

/* A node that the profile lacks, as when that is a checkpoint from before the job was killed. */
struct late_node {
    uint32_t parent;
    bool is_mpi;
};

struct stream_frames {
    uint32_t number;
    const struct stream_extent *blocks;
    struct trace_frame *frames; /* at least one */
    size_t frame_count;
    int64_t end_tick; /* until which it stays in its last position */
    uint32_t known_nodes;
    struct late_node *late_nodes;
    size_t late_count;
};

struct settled_ordinal {
    uint64_t request, ordinal;
};

enum process_trait {
    TRAIT_COMPLETE = 1,
    TRAIT_FILTERED = 2, /* the profile has calls that the trace lacks */
    TRAIT_HAS_GAPS = 4,
    TRAIT_KEPT_FIRST = 8,
    TRAIT_KEPT_LAST = 16,
    TRAIT_DAMAGED = 32,
    TRAIT_UNCERTAIN = 64, /* some receive has that flag */
    TRAIT_EXCERPT = 128,  /* a copy of a window */
};

struct process_index {
    uint32_t rank;
    uint32_t clock_number;
    struct clock_map clock; /* owns its knots */
    struct cursor findings; /* the rest, encoded */
    unsigned traits;
    const char *problem; /* if it is damaged */
    int64_t first_tick, last_tick, span_start, span_end;
    uint32_t mpi_thread; /* that started MPI */
    uint32_t measured_counters;
    struct stream_frames *streams;
    size_t stream_count;
    struct settled_ordinal *ordinals; /* those that differ from the record's, by request */
    size_t ordinal_count;
};

struct trace_index {
    struct stream_index streams;
    LIST(struct process_index) processes; /* in rank order */
    size_t thread_count;                  /* of the whole trace */
    _Atomic bool is_outdated;             /* a reader found a frame changed */
    struct pool pool;
};

/* Finds the streams, and no process yet. */
struct trace_index *trace_index_new(const struct run *run);
void trace_index_free(struct trace_index *index);

/* Adds a process from what a scan found, which must last as long as the index. NULL, with nothing
 * added, if that is malformed or does not fit the streams. */
struct process_index *trace_index_add(struct trace_index *index, uint32_t rank,
                                      struct cursor findings);
void process_index_encode_findings(const struct process_index *process, struct buffer *out);

/* A process with its clock. The cursor's bytes must last as long as the index. */
void process_index_encode(const struct process_index *process, struct buffer *out);
bool trace_index_decode(struct trace_index *index, uint32_t rank, struct cursor in);

/* NULL if the rank has no events. */
const struct process_index *trace_index_find(const struct trace_index *index, uint32_t rank);

/* False, with no process added, if the stored index is absent, damaged or stale. */
bool trace_index_load(struct trace_index *index, const struct run *run);

/* Does nothing where it cannot write. */
void trace_index_store(const struct trace_index *index, const struct run *run);

/* If it is outdated, says so and removes the stored one. */
void trace_index_review(const struct trace_index *index, const struct run *run,
                        struct messages *messages);

/* Within the time that the process was traced. */
void process_index_span(const struct process_index *process, trace_time *start, trace_time *end);

/* The last frame that starts before the tick, or else the first. */
size_t stream_frame_before(const struct stream_frames *stream, int64_t tick);

static inline uint64_t stream_event_count(const struct stream_frames *stream)
{
    const struct trace_frame *last = &stream->frames[stream->frame_count - 1];
    return last->events_before + last->events;
}

#endif
