/* Call paths by their names, so that those of different threads and ranks can be added up. */
#ifndef PPROF_REPLAY_PLACES_H
#define PPROF_REPLAY_PLACES_H

#include "pprof/replay/reports.h"

/* Start with `inspection` set. */
struct call_paths {
    struct inspection *inspection;
    struct map branches; /* a parent and a name to a pointer to struct path */
    struct ledger known; /* a thread and a node to their number */
    struct pool pool;
};

/* Numbers follow the order of the calls. */
uint32_t call_path_of(struct call_paths *paths, uint32_t thread, uint32_t node);

/* A path of just a text that lasts, for time that belongs to no node. */
uint32_t call_path_called(struct call_paths *paths, const char *text);

const struct path *call_path_at(const struct call_paths *paths, uint32_t number);
struct cell call_path_cell(const struct call_paths *paths, uint32_t number);

/* For people: the innermost name first, with the line of `site` unless that is NO_INDEX. */
struct cell call_path_phrase(struct call_paths *paths, struct table *table, uint32_t number,
                             uint32_t site);
void call_paths_free(struct call_paths *paths);

/* Function, file and line. */
void site_add_columns(struct table *table);
void site_put(struct study *study, struct table *table, uint32_t site);

#endif
