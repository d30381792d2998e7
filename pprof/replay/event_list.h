/* A table with a row for each of any number of things, in order of time unless it is sorted. */
#ifndef PPROF_REPLAY_EVENT_LIST_H
#define PPROF_REPLAY_EVENT_LIST_H

#include "pprof/replay/reports.h"

struct event_list {
    struct inspection *inspection;
    struct table table;
    struct in_order queue;
    const char *heading;
};

/* Call once the table has its columns. `first_time` is the column by which rows come anyway. */
bool event_list_start(struct event_list *list, const char *first_time);

/* Call after each row. Rows that come once the queue is closed are dropped. */
void event_list_row_added(struct event_list *list);

/* Both return the number of rows. The second first runs a replay through the queue. */
size_t event_list_finish(struct event_list *list);
size_t event_list_run(struct event_list *list, struct replay *replay);

#endif
