/* The sections of a profile that belong to threads. */
#ifndef IMAGE_THREADS_H
#define IMAGE_THREADS_H

#include "lib/base/buffer.h"
#include "lib/image/view.h"

/* What the rest of the profile has to agree with. */
struct threads_taken {
    uint64_t now;       /* measured time, no earlier than any figure in the trees */
    uint64_t mpi_ticks; /* of the thread that started MPI */
};

/* Appends the counters section, and then each thread's sections. */
struct threads_taken snapshot_threads(struct buffer *sections, struct view *view);

/* The wall clock, less the pauses. */
uint64_t view_measured_now(const struct view *view);

#endif
