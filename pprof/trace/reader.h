/* Readers for the files of this folder, which may have a thread's source but no whole trace. */
#ifndef PPROF_TRACE_READER_H
#define PPROF_TRACE_READER_H

#include "pprof/trace/records.h"

struct trace_reader *source_reader_open(const struct thread_source *source, trace_time from,
                                        trace_time to);

/* Says that little will be asked for after this time, so that it is not read ahead. */
void reader_expect_end(struct trace_reader *reader, trace_time time);

#endif
