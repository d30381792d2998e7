/* What any report needs to know about the selected ranks as a whole. */
#ifndef PPROF_ANALYSIS_SURVEY_H
#define PPROF_ANALYSIS_SURVEY_H

#include "pprof/analysis/similarity.h"
#include "pprof/analysis/spread.h"
#include "pprof/model/renumbering.h"
#include "pprof/util/rank_set.h"

/* A timer is distorted when measuring it takes more than this share of its time. */
#define DISTORTION_SHARE 0.05

/* Over the same part of each rank's life. The sources are ranks. */
struct period {
    struct spread length_s;
    struct spread useful_s; /* outside MPI */
};

/* Over the whole life of each rank that has a span, since a call tree cannot be cut to that. */
struct thread_use {
    double useful_s;
    double available_s; /* each rank's time outside MPI, for each thread while it lived */
    bool several;       /* some rank has more than one thread */
    bool has_waits;     /* without any, waiting would pass for work */
};

struct timer_survey {
    uint64_t calls, ticks; /* of the rank being added */
    double distortion;     /* the worst of any rank, as cost over time; 0 if below the mark */
};

struct survey {
    struct rank_set ranks;
    size_t rank_count;
    size_t thread_count;
    struct map hosts;    /* the catalog's number to a struct rank_set */
    struct map statuses; /* other than complete, with the open timers, to a struct rank_set */
    struct map notes;
    struct spread wall_s, paused_s, timer_cost_s;
    struct period whole, span;
    struct thread_use thread_use;
    bool counter_measured[COUNTER_LIMIT];
    bool counter_moved[COUNTER_LIMIT];
    LIST(struct timer_survey) timers; /* for each name */
    struct map stacks;                /* the frames of an MPI call, to the seconds spent in it */
    struct similarity similarity;
};

void survey_init(struct survey *survey);
void survey_add(struct survey *survey, const struct profile *profile,
                const struct catalog *catalog);
void survey_free(struct survey *survey);

/* The merged survey must be of later ranks. */
void survey_encode(const struct survey *survey, struct buffer *out);
void survey_merge(struct survey *survey, struct cursor *in, const struct renumbering *numbers);

#endif
