/* What a rank's profile says about its trace. */
#ifndef PPROF_TRACE_TABLES_H
#define PPROF_TRACE_TABLES_H

#include "pprof/trace/index.h"
#include "pprof/trace/trace.h"

/* Only the writer of this folder makes it: the ticks at which the span starts and ends. */
#define TRACE_SPAN "trace.span"
/* The same; present if the trace that was copied lacked calls. */
#define TRACE_FILTERED "trace.filtered"

#define LATE_TIMER_NAME ".unnamed"
#define LATE_MPI_NAME "MPI_(unnamed)"

struct trace_node trace_node_below(const struct trace_node *nodes, uint32_t parent, uint32_t name,
                                   uint32_t site, const struct catalog *catalog);

struct node_table {
    uint32_t number; /* of the thread */
    const char *name;
    struct trace_node *nodes;
    uint32_t node_count;
};

/* Only the root, if the profile lacks the thread. */
struct node_table node_table_of(const struct profile *profile, uint32_t number,
                                const struct catalog *catalog, struct pool *pool);

/* Adds the nodes that only the trace has. */
void node_table_extend(struct node_table *table, const struct stream_frames *stream,
                       struct catalog *catalog, struct pool *pool);

/* NULL if the profile lacks it. */
struct thread *profile_thread(const struct profile *profile, uint32_t number);

/* One tick of a process, and rank 0's at that moment. */
struct clock_sample {
    int64_t own, reference, error;
};

struct process_facts {
    uint32_t rank;
    uint32_t clock_number;
    unsigned traits;
    bool is_running;
    uint64_t started_ns;
    double ticks_per_second;
    int64_t first_tick, last_tick;           /* of the profile */
    int64_t off_since, span_start, span_end; /* or NO_TICK */
    uint64_t calls;                          /* but for the roots' */
    struct clock_sample samples[2];
    size_t sample_count;
};

/* For a profile that has just been read. `clocks` numbers them. */
struct process_facts process_facts_of(const struct run *run, const struct profile *profile,
                                      struct map *clocks);

/* Gives each process of a new index its clock. The facts are in rank order, and may be of more. */
void clocks_align(struct trace_index *index, const struct process_facts *facts, size_t count);

#endif
