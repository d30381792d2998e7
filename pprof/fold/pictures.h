/* Foldings as files for other tools, at the query's path. False, with an error, on failure. */
#ifndef PPROF_FOLD_PICTURES_H
#define PPROF_FOLD_PICTURES_H

#include "pprof/fold/tables.h"

#define MOST_PANELS 4
#define MOST_TASKS 256

struct fold_set {
    struct study *study; /* the first */
    const struct fold_counters *counters;
    const struct folding *foldings;
    size_t count;
    bool has_several_runs;
};

bool fold_write_gnuplot(const struct fold_set *set);
bool fold_write_paraver(const struct fold_set *set);

#endif
