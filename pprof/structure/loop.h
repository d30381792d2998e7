/* A process's main loop, and the way to read its iterations. */
#ifndef PPROF_STRUCTURE_LOOP_H
#define PPROF_STRUCTURE_LOOP_H

#include "pprof/structure/cutter.h"
#include "pprof/structure/meter.h"

#define MOST_LEVELS 6

enum loop_source {
    LOOP_NONE,
    LOOP_OF_CALLS,
    LOOP_OF_TIMERS,
    LOOP_OF_SAMPLES,
};

/* One of the periods that lie within each other. */
struct loop_level {
    double period_ns;
    uint64_t count;
    uint32_t node; /* whose calls show it, or NO_INDEX */
    bool is_chosen;
};

struct loop {
    enum loop_source source;
    size_t thread;     /* of the trace */
    double covered_ns; /* tells which of two loops is the main one */
    uint32_t node;     /* that ends an iteration, or the timer that starts one; or NO_INDEX */
    size_t calls;      /* in a plain iteration */
    struct loop_level levels[MOST_LEVELS]; /* the shortest first */
    size_t level_count;

    /* For loop_reader. */
    struct vocabulary vocabulary;
    enum alphabet alphabet;
    struct cut_rule rule;
    trace_time from, to;         /* of the cuts that count */
    trace_time opening, closing; /* further cuts before and after these, or -1 */
    LIST(trace_time) given_cuts; /* instead of all the above, from samples */
    struct pool pool;
};

/* From the thread's MPI calls, or else its timers. `wanted_ns` picks the nearest period, unless it
 * is 0. `pacer` is as in the vocabulary. Free the loop whatever its source. */
void loop_find_in_calls(struct loop *loop, const struct trace *trace, size_t thread,
                        trace_time from, trace_time to, double wanted_ns, uint32_t pacer);
void loop_free(struct loop *loop);

struct loop_reader {
    const struct loop *loop;
    struct step_reader steps;
    struct cutter cutter;
    size_t next_cut;
    struct step previous; /* its time is -1 before the first */
    bool is_drained, is_closed;
};

void loop_reader_open(struct loop_reader *reader, const struct loop *loop);

/* An iteration that spans a gap in the trace is left out. */
bool loop_reader_next(struct loop_reader *reader, struct instance *iteration);
void loop_reader_close(struct loop_reader *reader);

#endif
