/* One event of a thread, as readers give it and writers take it. */
#ifndef PPROF_TRACE_EVENT_H
#define PPROF_TRACE_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/format/trace_records.h"

/* Nanoseconds since the job's earliest event, on one clock for all ranks. */
typedef int64_t trace_time;

/* The group of an imported trace's timers for time outside both MPI and the running state. */
#define GROUP_STATE "STATE"

enum event_kind {
    EVENT_ENTER,
    EVENT_LEAVE,
    EVENT_CALL, /* one more call of the open node */
    EVENT_SEND,
    EVENT_POST,
    EVENT_RECEIVE,
    EVENT_COMPLETE,
    EVENT_COLLECTIVE,
    EVENT_FILE,
    EVENT_ONE_SIDED,
    EVENT_VALUE,
    EVENT_COUNTER, /* one measured counter's value since the thread's start */
    EVENT_COUNT,   /* an amount added to a software counter */
    EVENT_THREAD,
    EVENT_FLUSH,
    EVENT_MARK,
};

enum event_flag {
    /* An entry or exit that is only where the record begins or ends: at a gap, at the edge of a
     * window, or at the end of the process. */
    EVENT_AT_EDGE = 1,
    EVENT_NO_CALL = 2,    /* an entry that counts no call */
    EVENT_WAS_POSTED = 4, /* a receive that an earlier EVENT_POST began */
    EVENT_CANCELLED = 8,
    EVENT_PER_PATH = 16, /* a value that is kept for each call path */
};

/* docs/format-trace.md gives the meaning of the fields. */
struct event {
    trace_time time;
    uint32_t node; /* that is entered, left or open */
    uint8_t kind;
    uint8_t flags;
    uint8_t variety;  /* enum collective_shape, file_action or thread_action */
    uint64_t request; /* 0 for none */
    union {
        struct {
            int32_t peer, tag;
            uint32_t communicator; /* of the trace, or NO_INDEX */
            uint64_t bytes;
            uint64_t ordinal; /* readers have settled the uncertain ones */
        } message;
        struct {
            int32_t peer; /* the root or the target */
            uint32_t communicator;
            uint64_t sent, received;
            uint64_t ordinal;
        } collective, one_sided;
        struct {
            const char *name;
            int64_t offset; /* -1 if unknown */
            uint64_t bytes;
        } file;
        struct {
            const char *name;
            double value;
        } value, mark;
        struct {
            uint32_t counter; /* of the catalog */
            int64_t value;
        } counter;
        uint64_t thread_identity;
        trace_time flush_duration;
    };
};

#endif
