/* What the viewer can be asked. docs/viewer-routes.md describes each route. */
#ifndef PPROF_VIEW_ROUTES_H
#define PPROF_VIEW_ROUTES_H

#include "pprof/view/exchange.h"

#define REPORT_ROUTE "report/"

/* For a process's main thread. It may change the served runs' caches. */
struct reply routes_answer(struct served *served, const struct request *request);

static inline bool request_is_for_report(const struct request *request)
{
    return strncmp(request->route, REPORT_ROUTE, strlen(REPORT_ROUTE)) == 0;
}

struct scene;

/* Each leaves its tables or an error in the exchange. */
void answer_run(struct exchange *exchange);
void answer_heap(struct exchange *exchange);
void answer_source(struct exchange *exchange);
void answer_timeline(struct exchange *exchange, const struct scene *scene);
void answer_links(struct exchange *exchange, const struct scene *scene);
void answer_path(struct exchange *exchange, const struct scene *scene);
void answer_depth(struct exchange *exchange, const struct scene *scene);
void answer_stack(struct exchange *exchange, const struct scene *scene);
void answer_counter(struct exchange *exchange, const struct scene *scene);

/* Tables of answer_links(). */
void put_forks(struct exchange *exchange, const struct scene *scene, size_t most);

/* Adds the paths of the source files that the first run names. */
void list_sources(const struct served *served, struct map *paths);

#endif
