/* The handle of a run. All of this is for use behind the guard. */
#ifndef READER_RUN_H
#define READER_RUN_H

#include "api/profread.h"
#include "lib/reader/guard.h"
#include "pprof/analysis/study.h"
#include "pprof/trace/trace.h"

struct profread_run {
    const char *path;
    struct query query;
    struct messages messages;
    struct study study;
    struct trace trace;
    bool has_trace;
    profread_table *info; /* NULL until needed */
    struct map warnings;
    size_t users; /* the program, and each of its profread_events */
    struct pool pool;
};

/* Moves all but errors into the run's warnings. */
void reader_keep_warnings(profread_run *run, struct messages *messages);

/* Keeps the run's warnings, makes its error the thread's, and returns NULL. */
void *reader_fail(profread_run *run);

/* False, with an error, if the job has no such rank. */
bool reader_has_rank(const profread_run *run, int rank);

/* Frees the run after its last user. */
void reader_release(profread_run *run);

#endif
