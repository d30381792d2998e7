/* Tells the program's calls from those of MPI, the profiler and helper processes. */
#ifndef INTERPOSE_ORIGIN_H
#define INTERPOSE_ORIGIN_H

#include <stdbool.h>

#include "lib/interpose/interpose.h"

struct interposed_thread {
    const char *open_timer; /* of the interposed call that the thread is in */
    bool is_foreign;        /* MPI or the profiler started it */
};

/* Each library defines it, and the loader gives them all the same one. */
extern EXPORTED _Thread_local struct interposed_thread interposed_thread SHARED(interposed_thread)
    __attribute__((tls_model("initial-exec")));

/* False before the core has been constructed, and in a child of fork or vfork. */
bool in_measured_process(void);

/* Whether the calling thread is now at work for MPI or the profiler. */
bool in_foreign_work(void);

/* A quick test that needs no caller: whether is_programs_call() can be true now. */
bool may_be_programs_call(void);

/* `caller` is a return address, or NULL to leave it unchecked. */
bool is_programs_call(const void *caller);

#endif
