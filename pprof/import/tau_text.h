/* Parses TAU's usual format: a text file for each thread and metric. */
#ifndef PPROF_IMPORT_TAU_TEXT_H
#define PPROF_IMPORT_TAU_TEXT_H

#include "pprof/import/tau_source.h"
#include "pprof/import/tau_table.h"

/* Takes the first line, which says how many rows follow and what they measure. */
bool tau_text_take_header(struct span *text, uint64_t *rows, struct span *metric);

/* Adds the intact rows to an empty table, with the metric as its first. Reports all else. */
void tau_text_parse(struct tau_table *table, struct span text, const struct tau_metric *metric,
                    const char *path, struct messages *messages);

#endif
