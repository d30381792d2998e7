/* The viewer as one file: its page, with the answers to the requests that it makes of a whole run.
 */
#ifndef PPROF_VIEW_SNAPSHOT_H
#define PPROF_VIEW_SNAPSHOT_H

#include "pprof/view/served.h"

/* The study gives the output's path, the window and the ranks. */
bool snapshot_write(struct served *served, struct study *study);

/* Appends the query's window and ranks as parameters, each after an '&'. */
void append_selection(struct buffer *out, const struct query *query);

#endif
