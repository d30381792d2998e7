/* A run's trace. It does not change once it is open, so threads may share it, each with its own
 * readers. */
#ifndef PPROF_TRACE_TRACE_H
#define PPROF_TRACE_TRACE_H

#include "pprof/model/run.h"
#include "pprof/trace/clock.h"
#include "pprof/trace/event.h"

/* Numbered as in the rank's profile. */
struct trace_node {
    uint32_t parent; /* the nearest traced ancestor; the root is node 0, and its own parent */
    uint32_t name;   /* in the catalog */
    uint32_t site;   /* of an MPI call, in the catalog; or NO_INDEX */
    bool is_mpi;
    bool in_mpi; /* it or an ancestor is an MPI routine */
    bool starts_mpi, ends_mpi;
    bool probes, takes_probed; /* MPI_Mprobe and MPI_Mrecv, in any form */
    bool is_overhead;          /* in MPI, or in an imported state that counts as no work */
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
    const struct time_knot *knots; /* the correction that readers apply */
    size_t knot_count;
};

struct trace {
    struct run *run;
    LIST(struct trace_process) processes;    /* in rank order */
    LIST(struct trace_thread) threads;       /* by rank and number */
    LIST(struct communicator) communicators; /* one for each identity in the job */
    trace_time end;

    /* For the files of this folder. */
    struct trace_index *index;
    bool borrows_index;
    LIST(struct thread_source) sources; /* numbered like the threads */
    struct messages *messages;
    struct pool pool;
};

/* False, with an error that names --trace, if the run has none. Close the trace either way. For the
 * main thread, since it may start a parallel pass. The messages must outlive the trace. */
bool trace_open(struct trace *trace, struct run *run, struct messages *messages);
void trace_close(struct trace *trace);

/* Saves loading the index again, unless that is NULL. It must be of the whole run, as that of a
 * study's window is, and outlive the trace. */
bool trace_open_indexed(struct trace *trace, struct run *run, struct trace_index *index,
                        struct messages *messages);

/* As trace_open() with no correction of times and no parallel pass, so for any thread. Stores
 * nothing. */
bool trace_open_uncorrected(struct trace *trace, struct run *run, struct messages *messages);

/* Replaces the correction of a process, given by its place in the list, with a copy of these knots.
 * Updates the trace's times. No reader may be open. */
void trace_correct(struct trace *trace, size_t process, const struct time_knot *knots,
                   size_t count);

/* In pprof/replay. trace_open() calls it on a new index, and stores with that whatever
 * trace_correct() was given. */
void trace_restore_causality(struct trace *trace);

/* An estimate from the index, which never falls as the time grows. */
uint64_t trace_events_before(const struct trace *trace, trace_time time);

/* Gives a thread's events with `from` <= time <= `to`, in order of time. Entries and exits always
 * balance, root included: nodes that are open at either edge get one there, with EVENT_AT_EDGE.
 * Such an entry has EVENT_NO_CALL too. Every other event lies within the root. A reader keeps no
 * file open and holds about one frame, so that there may be one for every thread. */
struct trace_reader *trace_reader_open(const struct trace *trace, size_t thread, trace_time from,
                                       trace_time to);

/* The next few events, valid with their texts until the next call. Returns 0 at the end. */
size_t trace_reader_next(struct trace_reader *reader, const struct event **events);
void trace_reader_close(struct trace_reader *reader);

#endif
