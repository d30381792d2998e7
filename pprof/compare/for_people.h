/* What the text of `pprof diff` and `pprof model` has in common. */
#ifndef PPROF_COMPARE_FOR_PEOPLE_H
#define PPROF_COMPARE_FOR_PEOPLE_H

#include "pprof/analysis/table.h"
#include "pprof/util/messages.h"

/* A row is a word and a sentence. Finish the table. */
struct table introduction_table(struct sink *sink, const struct query *query);

/* Call once the rows are there. Leaves a note if it hides some; -n N overrides it. */
void shorten_for_people(struct table *table, size_t most_rows, struct messages *messages);

#endif
