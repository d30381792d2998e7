/* The reports. Each sends its tables to the study's sink, or fails with an error before that. */
#ifndef PPROF_ANALYSIS_REPORTS_H
#define PPROF_ANALYSIS_REPORTS_H

#include "pprof/analysis/study.h"

/* Above this, text for people groups the ranks. */
#define MOST_RANKS_IN_FULL 8

bool report_default(struct study *study);
bool report_flat(struct study *study);
bool report_callpath(struct study *study);
bool report_summary(struct study *study);
bool report_groups(struct study *study);
bool report_phases(struct study *study);
bool report_nodes(struct study *study);
bool report_similar_ranks(struct study *study);
bool report_mpi(struct study *study);
bool report_comm(struct study *study);
bool report_io(struct study *study);
bool report_efficiency(struct study *study);
bool report_events(struct study *study);
bool report_info(struct study *study);

bool report_flat_sorted(struct study *study, const char *usual_order);

/* The few lines that open the default report. `hint` is one more, or NULL. */
void report_overview(struct study *study, const char *hint);

/* The groups of ranks and the outliers, if there are many ranks. The first adds rows of key and
 * value; the second makes a table of its own in text for people. `hint` may be NULL. */
void similar_ranks_put(struct study *study, struct table *table);
void similar_ranks_append(struct study *study, const char *hint);

#endif
