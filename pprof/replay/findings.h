/* What a replay finds in a trace. Threads are numbered as in the trace's list. */
#ifndef PPROF_REPLAY_FINDINGS_H
#define PPROF_REPLAY_FINDINGS_H

#include "pprof/trace/event.h"
#include "pprof/util/map.h"

#define END_OF_TIME INT64_MAX

enum operation_flag {
    OPERATION_BEGUN = 1, /* its beginning is known */
    OPERATION_ENDED = 2, /* and its completion */
    OPERATION_CANCELLED = 4,
    OPERATION_PASSED_ON = 8,      /* only its request is still of interest */
    OPERATION_MAY_BE_PROBED = 16, /* by a call in an earlier block */
};

/* One thread's share of a message, a collective or a file's transfer. It begins in one call and
 * ends in the same or, with a request, in a later one. */
struct operation {
    trace_time enter, exit; /* of the first of those calls, and of the last */
    trace_time time;        /* at which a message left or arrived */
    uint32_t thread, node;  /* of the first call; but a receive has the last one's */
    uint32_t poster;        /* the thread of the first call */
    uint32_t call, probe;   /* the matcher's, if they may have waited for it; or NO_INDEX */
    uint8_t kind, variety;  /* as in an event */
    uint8_t flags;
    int32_t peer; /* or the root */
    union {
        int32_t tag;
        uint32_t file; /* in the matcher's list */
    };
    uint32_t communicator;
    uint64_t request, ordinal;
    uint64_t bytes; /* sent, in a collective */
    union {
        uint64_t bytes_received;
        int64_t offset;
    };
};

enum message_fate {
    MESSAGE_ARRIVED,
    MESSAGE_CANCELLED,
    MESSAGE_UNMATCHED,
    MESSAGE_UNDER_WAY, /* where the reading stopped, beyond the window */
};

/* Unless it arrived, `receiver` is NO_INDEX and the last two times mean nothing, but `received` is
 * the time of a cancellation. */
struct message {
    trace_time sent, received;
    trace_time posted; /* the entry of the call that began the receive */
    uint64_t bytes, ordinal;
    uint32_t sender, receiver;
    int32_t destination; /* a rank */
    int32_t tag;
    uint32_t communicator; /* of the trace, or NO_INDEX */
    uint32_t fate;
};

/* The members are in no particular order, and some are missing if the trace lacks them. */
struct collective {
    const struct operation *members;
    size_t count;
};

/* Where two end together, the earlier pattern is blamed. */
enum pattern {
    PATTERN_LATE_SENDER,
    PATTERN_BARRIER,
    PATTERN_N_TO_N,
    PATTERN_LATE_ROOT,
    PATTERN_EARLY_ROOT,
    PATTERN_LATE_RECEIVER,
    PATTERN_COUNT,
};

/* A thread's waits never overlap. */
struct wait {
    trace_time from, until;
    uint32_t thread, node;
    uint32_t cause; /* a thread */
    uint16_t pattern;
    bool is_binding; /* the call did not return before the cause had come */
};

#endif
