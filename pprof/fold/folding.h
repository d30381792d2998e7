/* One rank's instances of the subject, folded into one. Positions run from 0 to 1 through it. */
#ifndef PPROF_FOLD_FOLDING_H
#define PPROF_FOLD_FOLDING_H

#include "pprof/fold/codes.h"
#include "pprof/fold/curve.h"
#include "pprof/fold/subject.h"
#include "pprof/structure/modes.h"

#define FEWEST_SAMPLES 100
#define ENOUGH_SAMPLES 300
#define ACCESS_BINS 400

/* A counter at a sample. */
struct progress {
    float share;  /* of what its instance gained; NAN if that is unknown */
    float gained; /* by the instance */
};

struct dot {
    double position;
    uint32_t code;
    uint32_t row; /* of progress, with a place for each counter */
};

struct folded_counter {
    const char *name;
    bool is_time;
    bool is_known;           /* at the samples */
    double gained;           /* in a mean instance; seconds if it is a time */
    struct spread unsampled; /* what the instances without a sample gained */
    struct curve curve;
};

struct folded_object {
    const char *name;
    enum object_kind kind;
    uint64_t size; /* of the largest with that name, or up to the highest offset */
};

struct access {
    double position;
    uint64_t address, offset;
    uint32_t object, cost;
    enum sample_kind kind;
    enum memory_level level;
};

struct access_key {
    uint32_t place; /* one of ACCESS_BINS, or a phase */
    uint32_t object, kind, level;
};

struct access_sums {
    uint64_t samples, accesses, cost;
};

/* A phase, or one of equal slices. */
struct stretch {
    double from, to;
    size_t phase; /* counts from 0 */
    uint64_t samples;
    const struct code *code; /* the leading line of the leading function; NULL without samples */
    double share;            /* of that function */
    bool is_in_kernel;       /* it has no samples, and yet takes CPU time */
    const char *object;      /* the leading one, or NULL */
};

struct folding {
    const char *run, *title, *plural;
    uint32_t rank;
    struct modes modes;
    uint32_t mode;
    uint64_t instances;         /* that were folded */
    uint64_t instances_of_data; /* those of them whose accesses were */
    double seconds;             /* of a mean one */
    double waited_s;            /* for a core, beside that */
    double absorbed_s;          /* the same, within it */
    uint64_t samples;           /* in them */
    uint64_t all_samples;       /* in any instance */

    struct map codes;      /* to struct code */
    LIST(struct dot) dots; /* in order of position; a fair choice if there are very many */
    LIST(struct progress) progress;
    LIST(struct folded_counter) counters; /* numbered as in the catalog */
    struct known_counters known;

    struct map objects;           /* a name, to struct folded_object */
    LIST(struct access) accesses; /* a fair choice */
    struct map access_sums;       /* struct access_key with a bin, to struct access_sums */

    LIST(struct stretch) phases, slices;
};

/* Separates the modes of the subject's current rank, whose threads start at this place, and
 * projects the samples of one. Texts last as long as the recording. */
void folding_project(struct folding *folding, const struct subject *subject, size_t place,
                     uint32_t mode);

/* Then fits the counters, and finds the phases and what leads in each slice. Keeps only as many
 * dots as a picture takes. */
void folding_analyse(struct folding *folding, size_t slices);
void folding_free(struct folding *folding);

static inline const struct code *code_of(const struct folding *folding, const struct dot *dot)
{
    return map_value(&folding->codes, dot->code);
}

static inline struct progress progress_of(const struct folding *folding, const struct dot *dot,
                                          size_t counter)
{
    return folding->progress.items[dot->row * folding->counters.count + counter];
}

static inline struct folded_object *object_of(const struct folding *folding, size_t object)
{
    return map_value(&folding->objects, object);
}

/* For each second. */
static inline double folding_rate(const struct folding *folding, size_t counter, double from,
                                  double to)
{
    const struct folded_counter *own = &folding->counters.items[counter];
    return own->gained / folding->seconds * curve_slope(&own->curve, from, to);
}

/* Its leading function, or KERNEL_NAME; NULL where the thread does not run. */
const char *stretch_function(const struct stretch *stretch);

/* NO_INDEX if it has none of that name. */
uint32_t folding_counter(const struct folding *folding, const char *name);
/* How far the counter of that name had come at the dot, from 0 to 1. NAN if that is unknown. */
double folding_progress(const struct folding *folding, const struct dot *dot, const char *name);

size_t folding_phase_at(const struct folding *folding, double position);

/* As in "Rank 0, iteration", and "1.25 ms, from 1,234 samples in 480 of 499 iterations". */
const char *folding_name(const struct folding *folding, bool with_run, struct pool *pool);
const char *folding_basis(const struct folding *folding, struct pool *pool);

#endif
