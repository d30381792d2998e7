/* The part of a trace that a request draws: a period in columns, and threads in rows. */
#ifndef PPROF_VIEW_SCENE_H
#define PPROF_VIEW_SCENE_H

#include "pprof/analysis/traced.h"
#include "pprof/view/exchange.h"

#define MOST_SCENE_COLUMNS 16384
#define MOST_SCENE_ROWS 512

struct scene_row {
    const char *name;    /* as in "h2", "8-15", "3" or "3.1" */
    size_t first, count; /* among the scene's threads */
};

struct scene {
    const struct trace *trace;
    trace_time from, to; /* `to` is later */
    size_t columns;
    struct rank_set ranks; /* empty for all */
    LIST(struct scene_row) rows;
    LIST(size_t) threads; /* row after row */
    uint32_t *row_of;     /* for each thread of the trace; NO_INDEX if it is not shown */
};

/* False, with an error. Close the scene either way. */
bool scene_open(struct scene *scene, struct exchange *exchange);
void scene_close(struct scene *scene);

static inline double scene_column_ns(const struct scene *scene)
{
    return (double)(scene->to - scene->from) / (double)scene->columns;
}

/* The nearest, for a time outside the scene. */
size_t scene_column_at(const struct scene *scene, trace_time time);

/* Of its threads in its period; an estimate. */
double scene_events(const struct scene *scene);

/* The table "scene": its period and columns, its events, and whether what is drawn is exact. */
void scene_put(const struct scene *scene, struct exchange *exchange, bool is_exact);

/* Three cells: the thread's row, if it has one, its rank and its number. */
void scene_put_thread(const struct scene *scene, struct table *table, size_t thread);

static inline struct cell moment(trace_time time)
{
    return real_cell(seconds_of(time));
}

#endif
