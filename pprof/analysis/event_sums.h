/* User events, added up by name and call path. */
#ifndef PPROF_ANALYSIS_EVENT_SUMS_H
#define PPROF_ANALYSIS_EVENT_SUMS_H

#include "pprof/analysis/study.h"

/* From the name, a NUL and the call path, to struct user_event. */
#define EMPTY_EVENT_SUMS ((struct map){.value_size = sizeof(struct user_event)})

struct event_cells {
    struct cell name, path;
    struct cell label; /* both together */
    struct cell count, min, max, mean, deviation, total;
};

void event_sums_add(struct map *sums, const struct study *study, const struct thread *thread);

void event_sums_encode(const struct map *sums, struct buffer *out);
void event_sums_merge(struct map *sums, struct cursor *in);

/* The texts lie in the sums and the pool. */
struct event_cells event_sums_cells(const struct map *sums, size_t index, struct pool *pool);

#endif
