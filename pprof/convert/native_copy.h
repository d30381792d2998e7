/* Writes a trace's events as a new run of our own, in the folder that -o names. */
#ifndef PPROF_CONVERT_NATIVE_COPY_H
#define PPROF_CONVERT_NATIVE_COPY_H

#include "pprof/export/output_folder.h"
#include "pprof/trace/trace.h"
#include "pprof/trace/writer.h"

struct native_copy {
    struct study *study;
    struct output_folder output;
    struct trace_writer *writer;
    LIST(uint32_t) communicators;
};

/* Start with only `source` set, and `host` if it is to be another. */
struct copied_thread {
    const struct trace_thread *source;
    const char *host;
    struct thread_writer *writer; /* NULL before its first event */
    LIST(uint32_t) nodes;         /* the writer's, or 0 if not yet known */
};

/* Copies the run's facts. False, with an error, if the folder cannot be had; else close it. */
bool native_copy_open(struct native_copy *copy, struct study *study, const struct trace *trace);

void native_copy_event(struct native_copy *copy, struct copied_thread *thread,
                       const struct event *event);
void copied_thread_free(struct copied_thread *thread);

/* Adds the symbols. False, with an error, if anything could not be written. */
bool native_copy_close(struct native_copy *copy);

#endif
