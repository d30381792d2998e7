/* Sorts ranks into groups that spend their time alike, in one pass and with a fixed number of
 * groups.
 *
 * The distance between two ranks is the time that one spends in other timers than the other, as a
 * share of the longer one's. It is measured on sketches, which add the timers up in buckets by a
 * hash of their names. That can only hide a difference, so there are two hashes. */
#ifndef PPROF_ANALYSIS_SIMILARITY_H
#define PPROF_ANALYSIS_SIMILARITY_H

#include "pprof/model/profile.h"
#include "pprof/util/rank_set.h"

#define SKETCH_VIEWS 2
#define SKETCH_BUCKETS 128

/* Of one rank, or the mean of several. */
struct sketch {
    float seconds[SKETCH_VIEWS][SKETCH_BUCKETS];
    double timed_s, wall_s, measured_s, mpi_s;
    size_t rank_count;
    double squared_distances; /* of its ranks from it */
    bool complete;            /* ranks that ended early are never like those that did not */
};

struct rank_group {
    struct sketch mean;
    struct rank_set ranks;
    double oddness; /* its distance from the largest group; 0 until that is needed */
};

/* All zeros is empty. When the groups run out, the least remarkable small one is dropped, so some
 * ranks may be in none. */
struct similarity {
    LIST(struct rank_group) groups;
    double widening; /* of the distance within which ranks are alike, where noise calls for it */
    size_t latest;
};

/* Ranks must come in order, also from one merge to the next. */
void similarity_add(struct similarity *similarity, const struct profile *profile,
                    const struct catalog *catalog);
void similarity_encode(const struct similarity *similarity, struct buffer *out);
void similarity_merge(struct similarity *similarity, struct cursor *in);

/* Joins the groups that only noise sets apart, and puts the largest first, and then the oddest. */
void similarity_settle(struct similarity *similarity);

/* For a settled one: so few ranks, beside a larger group, that they are the exception. */
bool similarity_is_outlier(const struct similarity *similarity, size_t group, size_t rank_count);
void similarity_free(struct similarity *similarity);

#endif
