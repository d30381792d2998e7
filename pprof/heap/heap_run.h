/* The ranks of a study that have a heap profile, and what to tell the reader about them. */
#ifndef PPROF_HEAP_HEAP_RUN_H
#define PPROF_HEAP_HEAP_RUN_H

#include "pprof/analysis/study.h"
#include "pprof/heap/replay.h"
#include "pprof/model/stream_index.h"

struct heap_rank {
    uint32_t rank;
    struct process process;
    double wall_s; /* its end, or the window's */
    struct heap_window window;
    size_t position; /* for study_next() */
    const struct stream_extent *streams;
    size_t stream_count;
};

struct heap_run {
    struct study *study;
    struct stream_index index;
    LIST(struct heap_rank) ranks; /* in order */
    double longest_s;
    struct map frames; /* of all ranks; see places.h */
    struct rank_set without_heap, damaged, incomplete;
    struct rank_set unfinished; /* whose live blocks are not known to be leaks */
    const char *damage;
};

/* False if no selected rank has a heap profile. Close it either way. */
bool heap_run_find(struct heap_run *run, struct study *study);

/* The same, with an error. */
bool heap_run_open(struct heap_run *run, struct study *study);

/* Leaves its warnings in the study. */
void heap_run_close(struct heap_run *run);

/* Says, for a report that shows leaks, where they are none. */
void heap_run_warn_about_leaks(struct heap_run *run);

/* NULL if the rank is not among them. */
const struct heap_rank *heap_run_rank(const struct heap_run *run, uint32_t number);

/* The first of those with the most ranks. */
const struct heap_run *heap_run_widest(const struct heap_run *runs, size_t count);

/* Valid until another is read; NULL if it no longer can be. */
const struct profile *heap_run_profile(struct heap_run *run, const struct heap_rank *rank);

/* The replay of one rank. It must stay in place. */
struct playing {
    struct replay replay;
    struct heap_run *run;
    const struct heap_rank *rank;
    struct stream_reader *readers;
};

void playing_start(struct playing *playing, struct heap_run *run, const struct heap_rank *rank);
void playing_run_to_end(struct playing *playing);
void playing_stop(struct playing *playing);

#endif
