/* Adds up a process's events into the values of a profile. docs/timeline.md gives the rules. */
#ifndef PPROF_TRACE_SUMS_H
#define PPROF_TRACE_SUMS_H

#include "pprof/trace/requests.h"
#include "pprof/trace/trace.h"

struct node_sums {
    uint64_t calls;
    trace_time inclusive;
    uint64_t sent, received;
    trace_time shortest, longest;
    uint64_t *histogram; /* DURATION_BUCKETS, or NULL if no MPI call has finished */

    /* Of the call that is open. */
    trace_time entered;
    bool is_whole_call;
    uint32_t io_row; /* plus 1 */
};

struct counter_sums {
    LIST(int64_t) exclusive; /* by node, up to its capacity */
    int64_t last_value;
    trace_time last_change;
    bool has_value;
};

struct thread_sums {
    const struct trace_node *nodes; /* the caller keeps it up to date */
    LIST(struct node_sums) by_node; /* the caller reserves room */
    LIST(struct counter_sums) counters;
    struct map values; /* a node or NO_INDEX, and a name, to a struct user_event */
    uint32_t position;
    LIST(uint64_t) probed; /* requests, of which the first `taken` have found their call */
    size_t taken;
    trace_time started; /* when it last entered the root */
    trace_time moved;   /* when it last entered or left anything */
    trace_time span_traced, span_mpi;
    bool started_at_edge;
    bool is_in_window;  /* for some time, or with some event */
    bool has_late_exit; /* since the window's end */
};

struct flow_key {
    int32_t destination, tag;
    uint32_t communicator, size_class;
};

struct io_sums {
    struct io_record record; /* its ticks are times */
    uint32_t thread, node;   /* of a call of its routine */
};

/* Start with process_sums_init(). */
struct process_sums {
    struct period_of_trace window, span;
    bool finds_span;     /* from MPI_Init and MPI_Finalize */
    uint32_t mpi_thread; /* that did, among these threads */
    bool has_baselines; /* wherever the record of a thread begins, a reading of its counters follows
                         */
    double ticks_per_ns; /* for histograms */
    LIST(struct thread_sums) threads;
    struct map flows; /* struct flow_key, to a struct traffic */
    struct map io;    /* a routine and a file, to a struct io_sums */
    struct request_table posts;
    struct request_table orphans; /* receives in the window whose post has not been seen */
    struct buffer key;
};

void process_sums_init(struct process_sums *sums);
void process_sums_free(struct process_sums *sums);

/* Roughly, in bytes. */
size_t process_sums_size(const struct process_sums *sums);

/* Returns its place among the threads. */
uint32_t process_sums_add_thread(struct process_sums *sums);

/* Events outside the window only say what was open, posted or counted at its edges. */
void process_sums_add(struct process_sums *sums, uint32_t thread, const struct event *events,
                      size_t count);

/* Charges an orphan with that request, if there is one, to the call that posted it. */
bool process_sums_adopt(struct process_sums *sums, uint32_t thread, const struct event *post);

/* Charges the remaining orphans to the calls that completed them. */
void process_sums_finish(struct process_sums *sums);

static inline int64_t counter_sum_at(const struct thread_sums *thread, size_t counter, size_t node)
{
    return counter < thread->counters.count &&
                   node < thread->counters.items[counter].exclusive.capacity
               ? thread->counters.items[counter].exclusive.items[node]
               : 0;
}

#endif
