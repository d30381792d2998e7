/* The other end of a pass: opens one block as a study, and does the pass's work on it. */
#ifndef PPROF_ANALYSIS_PART_H
#define PPROF_ANALYSIS_PART_H

#include "pprof/analysis/pass.h"

/* The context of the job. A process that only serves sets the model's query, sink, messages and
 * `remake`, and never opens it. */
struct workplace {
    struct study *model;
    bool is_remote;
    const struct pass *pass; /* NULL if remote */
};

extern const struct job part_job;

/* What all tasks of a pass start with. A slice's description completes each. */
void part_describe(const struct study *study, const struct pass *pass, bool surveys,
                   const struct buffer *setup, struct buffer *out);

/* Leaves the pass's own content in the cursor. */
void part_merge(struct study *study, const uint32_t *members, size_t count, struct cursor *in,
                struct renumbering *numbers);

/* Frees what serving left in a remote workplace. */
void workplace_close(struct workplace *workplace);

#endif
