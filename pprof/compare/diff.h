/* `pprof diff`: two sides, each of one run or of repetitions, row by row. */
#ifndef PPROF_COMPARE_DIFF_H
#define PPROF_COMPARE_DIFF_H

#include "pprof/analysis/table.h"

struct side {
    struct words folders;  /* as locate_run() gives them */
    struct rank_set ranks; /* empty for those of the query */
};

/* From the words of the command line. False, with an error, on wrong usage. Free them either way.
 */
bool sides_parse(struct side sides[2], const struct words *words, const struct query *query,
                 struct pool *pool, struct messages *messages);
void sides_free(struct side sides[2]);

/* False, with an error, if a run cannot be read. `failures` gets a line for each reason why
 * --fail-above failed, as a warning. */
bool diff_report(const struct side sides[2], const struct query *query, struct sink *sink,
                 struct messages *messages, struct messages *failures);

#endif
