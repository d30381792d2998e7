/* A run's trace. It does not change once it is open, so threads may share it, each with its own
 * readers. */
#ifndef PPROF_TRACE_TRACE_H
#define PPROF_TRACE_TRACE_H

#include "pprof/model/run.h"
#include "pprof/trace/event.h"

/* Numbered as in the rank's profile. */
struct trace_node {
    uint32_t parent; /* the nearest traced ancestor; the root is node 0, and its own parent */
    uint32_t name;   /* in the catalog */
    uint32_t site;   /* of an MPI call, in the catalog; or NO_INDEX */
    bool is_mpi;
    bool in_mpi; /* it or an ancestor is an MPI routine */
};

struct trace_thread {
    uint32_t rank, number;
    const char *name;
    const struct trace_node *nodes;
    uint32_t node_count;
    trace_time start, end;
    uint64_t event_count;
};

struct trace_process {
    uint32_t rank;
    uint32_t host;  /* in the catalog */
    uint32_t clock; /* processes with the same number read one clock */
    size_t first_thread, thread_count;
    trace_time span_start,
        span_end;  /* the end of MPI_Init and the start of MPI_Finalize, or its own */
    bool is_whole; /* it completed, and no filter, gap or damage cost it an event */
};

struct trace {
    struct run *run;
    LIST(struct trace_process) processes;    /* in rank order */
    LIST(struct trace_thread) threads;       /* by rank and number */
    LIST(struct communicator) communicators; /* one for each identity in the job */
    trace_time end;
};

/* False, with an error that names --trace, if the run has none. Close the trace either way. */
bool trace_open(struct trace *trace, struct run *run, struct messages *messages);
void trace_close(struct trace *trace);

/* Gives a thread's events with `from` <= time <= `to`, in order of time. Entries and exits always
 * balance, root included: nodes that are open at either edge get one there, with EVENT_AT_EDGE. A
 * reader keeps no file open and holds about one frame, so that there may be one for every thread.
 */
struct trace_reader *trace_reader_open(const struct trace *trace, size_t thread, trace_time from,
                                       trace_time to);

/* The next few events, valid with their texts until the next call. Returns 0 at the end. */
size_t trace_reader_next(struct trace_reader *reader, const struct event **events);
void trace_reader_close(struct trace_reader *reader);

#endif
