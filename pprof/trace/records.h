/* Turns the records of a frame into events, trusting none of them. Times are still in ticks. */
#ifndef PPROF_TRACE_RECORDS_H
#define PPROF_TRACE_RECORDS_H

#include "pprof/trace/index.h"
#include "pprof/trace/trace.h"

/* A record is checked against the end once it has been read, so this many bytes must follow that.
 */
#define RECORD_SLACK 128

/* Only the writer of this folder makes it: a row of the counters, and its value (int). */
#define OP_ONE_COUNTER OP_FIRST_SIZED

/* Beside enum event_flag, until a reader has settled the ordinal. */
#define EVENT_UNCERTAIN 128

/* What the numbers in a thread's records stand for. */
struct thread_source {
    const struct trace_node *nodes;
    uint32_t node_count;
    const uint32_t *communicators; /* for each row of the profile's */
    size_t communicator_count;
    const uint32_t *counters; /* the same; events of other counters are left out */
    size_t counter_count;
    /* NULL during a scan. */
    struct trace_index *index;
    const struct process_index *process;
    const struct stream_frames *stream;
};

enum decoding {
    DECODING_GOES_ON,
    DECODING_AT_LIMIT,
    DECODING_AT_FRAME_END,
    DECODING_MALFORMED,
};

struct record_decoder {
    struct thread_source source;
    /* Optional. Adds a node to the source, and is false if there cannot be such a node. */
    bool (*learn)(struct record_decoder *decoder, uint64_t node, uint32_t parent);
    LIST(struct event) events; /* the caller empties it */
    uint32_t position;         /* or NO_INDEX, which it must be at first */
    int64_t tick;
    const unsigned char *at, *end;

    uint64_t request;
    LIST(const char *) texts;
    LIST(int64_t) counters;
    uint32_t measured_counters; /* the most in any record so far */
    int64_t first_stop;         /* lowered to the tick of each record that stops tracing */
    struct pool pool;
};

/* Reads the record that starts a frame, and moves to its position. The frame's tick is kept within
 * the bounds. False if it is malformed. Texts of earlier events are gone. */
bool decoder_begin_frame(struct record_decoder *decoder, struct cursor bytes, int64_t earliest,
                         int64_t latest);

/* Adds a few events, of records up to the tick `limit`. */
enum decoding decoder_run(struct record_decoder *decoder, int64_t limit);

/* Adds the exits and entries at an edge that lead to a node, or out of the root for NO_INDEX. */
void decoder_move(struct record_decoder *decoder, uint32_t node, int64_t tick);
void record_decoder_free(struct record_decoder *decoder);

#endif
