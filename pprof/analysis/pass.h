/* A pass over the ranks that threads and processes share.
 *
 * The ranks are cut into blocks by a rule that looks only at the run. Each block becomes a study of
 * its own, a part, with a new catalog. What the parts find is merged in order, so every sum has the
 * same terms in the same order, whoever read them. */
#ifndef PPROF_ANALYSIS_PASS_H
#define PPROF_ANALYSIS_PASS_H

#include "pprof/analysis/study.h"
#include "pprof/model/renumbering.h"
#include "pprof/parallel/job.h"

/* Other processes find a pass by its name, in the table in part.c. */
struct pass {
    const char *name;
    /* Reads the part with study_next(). It may run on any thread of any process. */
    void (*gather)(struct study *part, struct cursor setup, struct buffer *out);
    bool small_blocks; /* for results that grow with the ranks */
    bool unread_ranks; /* rather than the selected ones */
};

struct block_result {
    struct cursor content;
    const struct renumbering *numbers;   /* from the part's catalog to the study's */
    size_t first_position, end_position; /* for study_next(), up to its last readable rank */
};

/* False skips the remaining blocks. */
typedef bool block_merger(void *state, struct block_result *result);

/* The survey rides along. `setup` and `merge` may be NULL. False, with nothing done, in a part or
 * if there is only one block: the caller then reads the ranks itself. */
bool study_share(struct study *study, const struct pass *pass, const struct buffer *setup,
                 block_merger *merge, void *state);

/* Reads each member that has not been read, selected or not. */
void study_read_remaining(struct study *study);

extern const struct pass survey_pass, remainder_pass, timers_pass, call_tree_pass, grid_pass,
    rows_pass, total_pass;

#endif
