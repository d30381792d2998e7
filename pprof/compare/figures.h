/* A run boiled down to what can be set beside another: rows that are known by their text alone,
 * each with its statistics over the ranks. */
#ifndef PPROF_COMPARE_FIGURES_H
#define PPROF_COMPARE_FIGURES_H

#include "pprof/analysis/study.h"

enum quantity {
    QUANTITY_EXCLUSIVE,
    QUANTITY_INCLUSIVE,
    QUANTITY_CALLS,
    QUANTITY_BYTES, /* sent and received */
    QUANTITY_SENT,
    QUANTITY_RECEIVED,
    QUANTITY_FILE_BYTES,
    QUANTITY_HEAP,     /* at the rank's peak */
    QUANTITY_COUNTERS, /* from here on, each counter's exclusive and inclusive value */
    QUANTITY_LIMIT = QUANTITY_COUNTERS + 2 * COUNTER_LIMIT
};

static inline size_t quantity_of_counter(size_t counter, bool inclusive)
{
    return QUANTITY_COUNTERS + 2 * counter + inclusive;
}

/* Every set of rows starts with these. A total of time is the time on the clock. */
enum {
    ROW_TOTAL,
    ROW_WORKING_TOTAL, /* without MPI_Init and MPI_Finalize, which vary much between runs */
    FIRST_ROW
};

struct row {
    uint32_t parent; /* in a call path; or NO_INDEX */
    const char *name;
    const char *group;
    bool starts_or_ends_mpi;
};

/* Numbers the rows. A parent comes before its children. */
struct rows {
    struct map map; /* to struct row */
    struct buffer key;
};

void rows_init(struct rows *rows);
void rows_free(struct rows *rows);

/* The row with that parent and name, which is added if it is new. */
uint32_t rows_index(struct rows *rows, struct row row);

/* Adds the rows of another run, and gives the number here of each. free() the result. */
uint32_t *rows_join(struct rows *rows, const struct rows *added);

static inline const struct row *rows_at(const struct rows *rows, size_t index)
{
    return map_value(&rows->map, index);
}

struct figure {
    double sum, min, max; /* a rank that lacks the row counts as zero */
    double busiest;       /* on the rank with the highest load */

    double pending; /* of the rank being added */
    uint32_t ranks_seen, busiest_rank;
};

struct figures {
    struct rows rows;
    size_t rank_count;
    size_t quantity_count;
    LIST(struct figure) quantities[QUANTITY_LIMIT]; /* each numbered like the rows */
    double highest_load;
    uint32_t busiest_rank;
    LIST(uint32_t) pending_rows; /* with repeats */
};

void figures_init(struct figures *figures);
void figures_free(struct figures *figures);

/* Add a rank's values and then end it. Its load is its time outside MPI, or its heap's peak. */
void figures_add(struct figures *figures, uint32_t row, size_t quantity, double value);
void figures_end_rank(struct figures *figures, uint32_t rank, double load);

struct figure figures_get(const struct figures *figures, size_t row, size_t quantity);
double figures_mean(const struct figures *figures, size_t row, size_t quantity);

/* `counters` gives the number here for each of the encoded ones. */
void figures_encode(const struct figures *figures, struct buffer *out);
void figures_merge(struct figures *figures, struct cursor *in, const uint32_t *counters);

/* All but the heap, with a row for each name or for each call path. */
void figures_of_timers(struct figures *figures, struct study *study, bool by_path);

/* `by` is "routine", "site" or "path". False, with an error, if there is no heap profile. */
bool figures_of_heap(struct figures *figures, struct study *study, const char *by);

#endif
