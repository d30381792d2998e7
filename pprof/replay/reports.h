/* The reports on the communication in a trace, and what they have in common. */
#ifndef PPROF_REPLAY_REPORTS_H
#define PPROF_REPLAY_REPORTS_H

#include "pprof/analysis/study.h"
#include "pprof/replay/in_order.h"

bool report_messages(struct study *study);
bool report_collectives(struct study *study);
bool report_transfers(struct study *study);
bool report_waits(struct study *study);
bool report_critical(struct study *study);

/* Text for people shows this many rows of a ranking, unless told otherwise. */
#define USUAL_RANKING 20

/* Events to read before a window, where a result depends on all that came earlier. */
#define LONG_LEAD_IN ((uint64_t)1 << 24)

struct inspection {
    struct study *study;
    struct trace trace;
    struct scope scope;
    LIST(const char *) communicator_labels;
};

/* Opens the trace, and has `make` report on the query's window and ranks. */
bool inspect(struct study *study, bool (*make)(struct inspection *inspection));

bool report_bandwidth(struct inspection *inspection);
bool report_backlog(struct inspection *inspection);

struct replay inspection_replay(const struct inspection *inspection, const struct inquiry *inquiry);

static inline const struct trace_thread *inspected_thread(const struct inspection *inspection,
                                                          uint32_t thread)
{
    return &inspection->trace.threads.items[thread];
}

static inline struct cell time_cell(trace_time time)
{
    return real_cell((double)time / 1e9);
}

struct cell routine_cell(const struct inspection *inspection, uint32_t thread, uint32_t node);

/* A name that no other communicator of the trace has. */
struct cell communicator_cell(struct inspection *inspection, uint32_t communicator);

struct cell ranks_cell(struct table *table, const struct rank_set *ranks);

/* A moment for people, with enough digits to tell it from its neighbours. Empty in CSV and JSON. */
struct cell moment_cell(struct table *table, trace_time time);

/* Finishes a table. For people it cuts it to `usual` rows unless the query has a limit. */
void ranking_finish(struct study *study, struct table *table, const char *heading, size_t usual);

#endif
