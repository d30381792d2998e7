/* A running job at one moment, in a form that outlasts the study that it was taken from. */
#ifndef PPROF_LIVE_FRAME_H
#define PPROF_LIVE_FRAME_H

#include "lib/base/host_load.h"
#include "pprof/analysis/study.h"

/* Sums since the start. Rates are differences between two frames. */
struct activity {
    double seconds; /* of a timer, exclusive; of a rank, its measured time */
    double mpi_s;
    uint64_t calls, bytes_sent, bytes_received;
};

struct rank_state {
    uint32_t rank;
    uint32_t host, status, place; /* in the frame's `hosts` and `texts` */
    bool is_running, is_paused, is_fresh;
    double wall_s;
    double age_s;     /* of the profile */
    double changed_s; /* its wall time when it was last seen to have started a call */
    struct activity activity;
};

struct thread_state {
    uint32_t rank;
    uint32_t place;
};

struct frame {
    uint32_t job_size;
    LIST(struct rank_state) ranks;     /* in order */
    LIST(struct thread_state) threads; /* other than the main ones, inside some timer */
    struct map timers;                 /* a name, to its struct activity */
    struct map hosts;                  /* a name, to its struct host_load */
    struct map texts;
    size_t running;
};

#define NO_FRAME                                                                                   \
    ((struct frame){.timers.value_size = sizeof(struct activity),                                  \
                    .hosts.value_size = sizeof(struct host_load)})

void frame_take(struct frame *frame, struct study *study, const struct frame *before);

/* NULL if the frame lacks it. */
const struct rank_state *frame_rank(const struct frame *frame, uint32_t rank);

/* Whether differences between the two mean anything. */
bool frame_follows(const struct frame *frame, const struct frame *before);
void frame_free(struct frame *frame);

#endif
