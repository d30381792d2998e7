/* What some threads did in each of a number of equal periods, the columns. */
#ifndef PPROF_TRACE_PICTURE_H
#define PPROF_TRACE_PICTURE_H

#include "pprof/trace/trace.h"

/* Times are in nanoseconds, added up over the threads. */
struct picture_column {
    uint32_t leader; /* the kind with the most exclusive time, or NO_INDEX */
    double leader_ns, traced_ns, mpi_ns, flush_ns;
    uint64_t marks;
    /* Kinds that are set apart have a leader of their own, and cannot be the other. */
    uint32_t apart_leader;
    double apart_leader_ns, apart_ns;
};

struct picture_request {
    const struct trace *trace;
    trace_time from, to; /* both are inside, and `to` is later */
    size_t columns;
    const uint32_t *kinds; /* for each name of the catalog, what its time counts for */
    size_t kind_count;
    bool is_exact; /* or else thumbnails serve wherever they are finer than the columns */
    /* Unless 0, they also serve where a thread would have more frames than this to read. */
    size_t most_frames;
    const bool *is_apart; /* for each kind; or NULL */
};

trace_time picture_column_start(const struct picture_request *request, size_t column);

/* For any thread. True if the picture is exact. */
bool picture_draw(const struct picture_request *request, const size_t *threads, size_t count,
                  struct picture_column *columns);

struct trace_mark {
    trace_time time;
    uint32_t rank;
    const char *name;
};

/* The earliest marks of these threads in the request's period, in order. Returns their number. */
size_t picture_first_marks(const struct picture_request *request, const size_t *threads,
                           size_t count, struct trace_mark *marks, size_t most, struct pool *pool);

#endif
