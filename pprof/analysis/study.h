/* One report on one run: the selected ranks, the symbols, and where the results go. */
#ifndef PPROF_ANALYSIS_STUDY_H
#define PPROF_ANALYSIS_STUDY_H

#include "pprof/analysis/survey.h"
#include "pprof/analysis/table.h"
#include "pprof/model/run.h"
#include "pprof/trace/window.h"

/* Start with the first three set. */
struct study {
    const struct query *query;
    struct sink *sink;
    struct messages *messages;
    bool is_of_command; /* other processes have the same query, and so can share its passes */
    bool (*remake)(struct study *part); /* the report, if study_gather() may share it; or NULL */
    struct run run;
    struct trace_window window; /* of --from and --to, whose profiles study_next() gives */
    struct survey survey;
    struct throttling throttling;
    size_t members_surveyed;
    double first_ticks_per_second;   /* of the first selected rank, also in a part */
    struct symbols *symbols;         /* NULL until needed */
    const char *timer_place_problem; /* why some timer is named by an address, or NULL */
    LIST(const struct resolution *) resolutions; /* for each site, once it has been asked for */
    struct pool pool;

    /* Only in a part, which pass.h describes. */
    struct study *whole;
    struct buffer *gathered;
    bool depends_on_host; /* a rank was running, or a binary did not answer */
};

/* False, with an error, if no selected rank can be read. Close the study either way. */
bool study_open(struct study *study, const char *folder);
void study_close(struct study *study);

/* Applies the query to the names of a run that has just been opened. */
void study_prepare_catalog(struct study *study);

bool study_selects(const struct study *study, uint32_t rank);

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

/* A table of keys and values, with no titles. */
struct table study_fact_table(struct study *study);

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

    /* Optional, for threads and processes to share the work. All rows must then come from `emit`,
     * and depend on no other rank. The two functions carry what was added, under --total. */
    struct table *table;
    void (*encode)(void *state, struct buffer *out);
    void (*merge)(void *state, struct cursor *in, const struct renumbering *numbers);
};

void study_gather(struct study *study, const struct gatherer *gatherer, void *state);

/* Finishes the table. True if the whole report turned out to have no rows. */
bool study_finish_empty(const struct study *study, struct table *table);

#endif
