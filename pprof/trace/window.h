/* A period of a trace, seen as a profile for each rank. docs/timeline.md gives the rules. */
#ifndef PPROF_TRACE_WINDOW_H
#define PPROF_TRACE_WINDOW_H

#include "pprof/model/run.h"
#include "pprof/trace/clock.h"
#include "pprof/trace/query.h"

struct trace_window {
    struct trace_index *index; /* NULL where there is no window */
    struct period_of_trace period;
    /* Saves a report's second pass its reading. A slice in the same process may share it. */
    struct kept_sums *kept;
};

static inline bool query_has_window(const struct trace_query *query)
{
    return query->from.given || query->to.given;
}

/* The query's period in a trace that ends at `end`. It has no end if it reaches that far. False,
 * with an error, if it is empty. */
bool period_of_query(const struct trace_query *query, trace_time end,
                     struct period_of_trace *period, struct messages *messages);

/* For the main thread. False, with an error, if there is no trace. Close the window either way. */
bool window_open(struct trace_window *window, struct run *run, const struct trace_query *query,
                 struct messages *messages);
void window_close(struct trace_window *window);

/* Whether there is a window, in a trace that has no events of the rank. */
bool window_lacks(const struct trace_window *window, uint32_t rank);

/* The trace's time of a tick of a rank that the window does not lack. */
trace_time window_time(const struct trace_window *window, uint32_t rank, uint64_t tick);

/* For a slice of the run with these members. The cursor's bytes must outlive the window. */
void window_describe(const struct trace_window *window, const struct run *run,
                     const uint32_t *members, size_t count, struct buffer *out);
void window_take(struct trace_window *window, struct cursor *in);

/* As run_read(), with the window's values in place of the profile's own. */
const struct profile *window_read(const struct trace_window *window, struct run *run,
                                  struct member *member);

#endif
