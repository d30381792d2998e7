/* The runs that a viewer shows. They do not change once they are open, so that every request can
 * start from them. */
#ifndef PPROF_VIEW_SERVED_H
#define PPROF_VIEW_SERVED_H

#include "pprof/analysis/study.h"
#include "pprof/render/render.h"
#include "pprof/trace/trace.h"
#include "pprof/view/request.h"

#define MOST_SERVED_RUNS 2

/* It must stay in place. */
struct served_run {
    const char *folder;
    struct query query;
    struct study study;
    struct trace trace;
    bool has_trace, has_heap, is_running;
    struct messages messages; /* from opening it */
};

struct served {
    struct served_run runs[MOST_SERVED_RUNS];
    size_t run_count;
    const struct map *sources; /* from list_sources(), where that has been asked; or NULL */

    /* Makes a report as the command line would. The request's route is "report/NAME". */
    bool (*report)(const struct served *served, const struct request *request,
                   struct renderer *renderer);
    const void *command; /* for that function */
};

/* Takes only the style of names and the search for symbols from `options`. False, with an error in
 * the run's messages. Close it either way. */
bool served_run_open(struct served_run *run, const char *folder, const struct query *options);
void served_run_close(struct served_run *run);

/* The one that the parameter `run` names, from 0; or NULL, with an error. */
const struct served_run *served_run_for(const struct served *served, const struct request *request,
                                        struct messages *messages);

#endif
