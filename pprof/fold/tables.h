/* Foldings as tables. */
#ifndef PPROF_FOLD_TABLES_H
#define PPROF_FOLD_TABLES_H

#include "pprof/fold/folding.h"

enum fold_view {
    VIEW_POSITIONS,
    VIEW_PHASES,
    VIEW_OBJECTS,
    VIEW_MODES,
    VIEW_SAMPLES,
    VIEW_ADDRESSES,
};

/* The counters of all runs, by name. */
struct fold_counters {
    struct map names; /* to whether it is a time */
    bool has_ipc;
};

void fold_counters_add(struct fold_counters *counters, const struct catalog *catalog);

struct fold_table {
    enum fold_view view;
    const struct fold_counters *counters;
    struct table table;
};

struct fold_table fold_table_open(enum fold_view view, const struct fold_counters *counters,
                                  struct study *study);

/* Puts a block, under a heading for people. Finish the table in the end. */
void fold_table_put(struct fold_table *table, const struct folding *folding, const char *heading);

/* For people: the slices of two, in one table. */
void put_side_by_side(const struct folding pair[2], const struct fold_counters *counters,
                      struct study *study);

#endif
