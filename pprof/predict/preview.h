/* What a replay must know of a trace in advance. One reading finds it. */
#ifndef PPROF_PREDICT_PREVIEW_H
#define PPROF_PREDICT_PREVIEW_H

#include "pprof/predict/manners.h"
#include "pprof/trace/trace.h"
#include "pprof/util/ledger.h"

struct node_preview {
    trace_time time; /* exclusive */

    /* Of the series of polls that were made here, and the gaps within them. */
    uint64_t series, abandoned, gaps, long_gaps;
    bool spins; /* its polls are a way of waiting, and no work lies between them */
};

struct thread_preview {
    uint32_t process;    /* its place in the trace's list */
    bool leads;          /* its end is the rank's */
    trace_time from, to; /* the rank's span, within the window */
    struct node_preview *nodes;
    uint32_t open_call; /* the node of an MPI call from which it never returned, or NO_INDEX */
    trace_time open_since;
};

/* The processes that take part in collectives together. */
struct party {
    LIST(uint32_t) processes;
    uint64_t size;  /* which is larger if the trace lacks some */
    uint64_t calls; /* of each, where a routine's calls are taken for collectives */
    bool is_uneven; /* so that they cannot be */
};

/* The two ranks aside, what identifies a message. */
struct channel {
    int32_t peer, tag; /* the peer is -1 if there is no message */
    uint32_t communicator;
    uint64_t ordinal;
};

struct preview {
    const struct trace *trace;
    trace_time from, to;
    bool is_done;
    struct manners *manners; /* for each name */
    struct thread_preview *threads;

    /* One for each communicator, and then one for each name. */
    struct party *parties;
    size_t party_count;
    uint64_t collective_calls; /* of all ranks */

    /* For each process, a request to a struct channel, for the receives that complete too long
     * after their posting to look ahead for, or on another thread. */
    struct ledger *distant_receives;
    struct pool pool;
};

void preview_take(struct preview *preview, const struct trace *trace, trace_time from,
                  trace_time to);
void preview_free(struct preview *preview);

/* NO_INDEX if the trace lacks the rank. */
uint32_t preview_process_of(const struct preview *preview, int32_t rank);

static inline uint32_t preview_party_of_name(const struct preview *preview, uint32_t name)
{
    return (uint32_t)preview->trace->communicators.count + name;
}

static inline uint32_t preview_name_of(const struct preview *preview, uint32_t thread,
                                       uint32_t node)
{
    return preview->trace->threads.items[thread].nodes[node].name;
}

/* Draws the progress of a pass that has got to that measured time. */
void preview_show_progress(const struct preview *preview, trace_time time, const char *things);

#endif
