/* One report on one run: the selected ranks, the symbols, and where the results go. */
#ifndef PPROF_ANALYSIS_STUDY_H
#define PPROF_ANALYSIS_STUDY_H

#include "pprof/analysis/survey.h"
#include "pprof/analysis/table.h"
#include "pprof/model/run.h"

/* Start with the first three set. */
struct study {
    const struct query *query;
    struct sink *sink;
    struct messages *messages;
    struct run run;
    struct survey survey;
    size_t members_surveyed;
    struct symbols *symbols;         /* NULL until needed */
    const char *timer_place_problem; /* why some timer is named by an address, or NULL */
    struct pool pool;
};

/* False, with an error, if no selected rank can be read. Close the study either way. */
bool study_open(struct study *study, const char *folder);
void study_close(struct study *study);

/* Gives the selected ranks in order and then NULL. Start with `position` at 0. */
const struct profile *study_next(struct study *study, size_t *position);

/* Costs nothing after a full pass over the ranks, which the survey rides along with. */
const struct survey *study_survey(struct study *study);

struct symbols *study_symbols(struct study *study);
const struct resolution *study_resolve(struct study *study, uint32_t site);

static inline const struct name *study_name(const struct study *study, size_t index)
{
    return catalog_name(&study->run.catalog, index);
}

static inline const char *study_host(const struct study *study, size_t index)
{
    return map_key(&study->run.catalog.hosts, index);
}

struct table study_table(struct study *study, const struct column *columns, size_t count);

/* Whose rows a block holds. The cells are empty where several are added up. */
struct origin {
    struct cell rank, thread, thread_name;
    const char *heading;
};

/* Feeds a report its blocks: one for each thread or rank, or a single one under --total. */
struct gatherer {
    /* Set one of these two. */
    void (*add_thread)(void *state, const struct profile *profile, const struct thread *thread);
    void (*add_rank)(void *state, const struct profile *profile);
    void (*emit)(void *state, const struct origin *origin);
    bool usually_by_rank; /* a rank's threads share a block unless --by says otherwise */
};

void study_gather(struct study *study, const struct gatherer *gatherer, void *state);

#endif
