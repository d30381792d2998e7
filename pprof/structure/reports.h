/* The reports on a program's structure, and what they share. */
#ifndef PPROF_STRUCTURE_REPORTS_H
#define PPROF_STRUCTURE_REPORTS_H

#include "pprof/analysis/traced.h"

bool report_bursts(struct study *study);
bool report_iterations(struct study *study);

/* Of the thread at this place among the part's. */
static inline uint32_t rank_at(const struct traced_part *part, size_t place)
{
    return part->trace.threads.items[part->threads.items[place]].rank;
}

/* The place among the part's threads where those of the next rank start. */
static inline size_t end_of_rank(const struct traced_part *part, size_t place)
{
    uint32_t rank = rank_at(part, place);
    while (place < part->threads.count && rank_at(part, place) == rank)
        place++;
    return place;
}

/* For a list that may be long: hands the rows over now and then. False once no more are wanted. */
static inline bool table_goes_on(struct table *table)
{
    if (table_rows(table) >= 4096)
        table_flush(table, NULL);
    size_t limit = table->query->limit;
    return !sink_is_closed(table->sink) && (!limit || table->rows_out + table_rows(table) < limit);
}

#endif
