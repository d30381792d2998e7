/* Work that any thread of any process can do, since all that goes in and comes out is bytes. */
#ifndef PPROF_PARALLEL_JOB_H
#define PPROF_PARALLEL_JOB_H

#include "pprof/util/wire.h"

struct job {
    const char *name; /* by which another process finds it */
    /* Runs on several threads at once. The result must follow from the task alone. A process other
     * than the first may refuse by returning false, as when it cannot see a file. */
    bool (*work)(void *context, struct cursor task, struct buffer *result);
};

/* One block of a job, on its way. */
struct errand {
    const struct job *job;
    size_t block;
    struct buffer task, result;
    bool accepted;
    struct errand *next;
};

void errand_run(struct errand *errand, void *context);
void errand_free(struct errand *errand);

#endif
