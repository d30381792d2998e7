/* Threads that run errands, in any order. */
#ifndef PPROF_PARALLEL_CREW_H
#define PPROF_PARALLEL_CREW_H

#include <pthread.h>

#include "pprof/parallel/job.h"
#include "pprof/util/memory.h"

#define UNTIL_DONE (-1)

struct errand_queue {
    struct errand *first, *last;
    pthread_cond_t filled;
};

struct crew {
    void *context;
    pthread_mutex_t lock;
    struct errand_queue waiting, done;
    bool stopping;
    LIST(pthread_t) threads;
};

/* It makes do with fewer threads, or none, if the system allows no more. */
void crew_start(struct crew *crew, size_t threads, void *context);
void crew_give(struct crew *crew, struct errand *errand);

/* A finished errand, or NULL if there is none within that time. */
struct errand *crew_take(struct crew *crew, long microseconds);

/* Call once every errand has been taken back. */
void crew_stop(struct crew *crew);

#endif
