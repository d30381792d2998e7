/* The forms of `pprof samples`, and what they share. */
#ifndef PPROF_SAMPLE_REPORTS_H
#define PPROF_SAMPLE_REPORTS_H

#include "pprof/sample/naming.h"

bool report_samples(struct study *study);

/* Resolves all frames and variables of the selected ranks, so that they can be packed. With NULL
 * for `problems` nobody has asked for it, and a large run is left alone. */
void samples_resolve_all(struct study *study, struct messages *problems);

struct sampled {
    struct study *study;
    struct trace trace; /* only for a window */
    struct samples samples;
    struct naming naming;
    struct period_of_trace period;
    bool is_total;
};

/* Feeds a form its blocks: one for each thread or rank, or a single one. */
struct sample_gatherer {
    void (*add_thread)(void *state, const struct profile *profile, size_t thread);
    void (*emit)(void *state, const struct origin *origin);
    bool usually_by_rank;
};

void sampled_gather(struct sampled *sampled, const struct sample_gatherer *gatherer, void *state);

/* The thread's samples in the period. */
struct sample_reader *sampled_reader(const struct sampled *sampled, size_t thread,
                                     unsigned reading);

/* As table_choose_order(), and shortens a table for people unless they have said how long. */
bool sampled_order(struct sampled *sampled, struct table *table, const char *usual);

/* As table_flush(), with a hint if that shortening hides rows. */
void sampled_flush(struct sampled *sampled, struct table *table, const char *heading);

bool report_sampled_functions(struct sampled *sampled);
bool report_sampled_lines(struct sampled *sampled);
bool report_sampled_tree(struct sampled *sampled);
bool report_sampled_objects(struct sampled *sampled);

#endif
