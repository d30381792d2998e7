/* One thread's rows, as either of TAU's formats states them. */
#ifndef PPROF_IMPORT_TAU_TABLE_H
#define PPROF_IMPORT_TAU_TABLE_H

#include "pprof/import/span.h"
#include "pprof/util/memory.h"

#define TAU_TICKS_PER_MICROSECOND 1000

struct tau_amount {
    int64_t exclusive, inclusive; /* times are in ticks */
};

/* A timer or a call path. */
struct tau_row {
    struct span name, groups;
    uint64_t calls, child_calls;
};

struct tau_event {
    struct span name;
    uint64_t count;
    double max, min, mean, sum_of_squares;
};

/* All zeros is empty. The texts belong to whoever filled it. */
struct tau_table {
    size_t width; /* metrics */
    LIST(struct tau_row) rows;
    LIST(struct tau_amount) amounts; /* `width` for each row */
    LIST(struct tau_event) events;
    struct span metadata;
};

void tau_table_reset(struct tau_table *table, size_t width);
void tau_table_free(struct tau_table *table);

/* Gives the row's amounts, which are zeros. */
struct tau_amount *tau_table_add(struct tau_table *table, const struct tau_row *row);

/* Copies the first metric of `other` to a column of the rows with the same names. Gives how
 * many there were. */
size_t tau_table_join(struct tau_table *table, size_t column, const struct tau_table *other);

/* Each takes its numbers from the text, and is false if they are not there. */
bool tau_take_amount(struct span *text, bool is_time, struct tau_amount *amount);
bool tau_take_statistics(struct span *text, struct tau_event *event);

#endif
