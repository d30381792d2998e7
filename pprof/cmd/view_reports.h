/* Reports on behalf of the viewer, as command lines that are made from its requests. */
#ifndef PPROF_CMD_VIEW_REPORTS_H
#define PPROF_CMD_VIEW_REPORTS_H

#include "pprof/cmd/command.h"
#include "pprof/view/served.h"

/* For `report` in struct served, whose `command` must be the query of the user's own. */
bool view_report(const struct served *served, const struct request *request,
                 struct renderer *renderer);

/* For a process that serves, once the lead has given it orders. It helps with each such report. */
void view_serve(const struct query *outer, struct buffer *orders, struct messages *messages);

/* The format `html` of `pprof export`. */
bool export_html(struct study *study);

#endif
