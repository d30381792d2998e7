/* What the reader of any report on a trace should know. */
#ifndef PPROF_TRACE_CAVEATS_H
#define PPROF_TRACE_CAVEATS_H

#include "pprof/model/run.h"
#include "pprof/trace/index.h"

/* Records an error and is false. The index may be NULL. */
bool explain_lack_of_trace(const struct run *run, const struct trace_index *index,
                           struct messages *messages);

void warn_about_trace(const struct trace_index *index, const struct run *run,
                      struct messages *messages);

#endif
