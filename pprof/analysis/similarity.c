#include "pprof/analysis/similarity.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/util/wire.h"

#define ALIKE 0.05
#define MOST_GROUPS 64
#define WIDENING_STEP 0.035
/* Groups this many times their scatter apart are still one, up to the widest distance. */
#define SCATTERS_APART 4
#define WIDEST_NOISE 0.12
#define RANKS_FOR_AN_OUTLIER 50
#define MPI_BUCKETS 32
#define LANES 8

static double reach(const struct similarity *similarity)
{
    return fmin(ALIKE + similarity->widening, WIDEST_NOISE);
}

static float difference(const float *a, const float *b)
{
    float lanes[LANES] = {0}, sum = 0;
    for (size_t i = 0; i < SKETCH_BUCKETS; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += fabsf(a[i + lane] - b[i + lane]);
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

/* May stop early with any value above `limit`. */
static double distance(const struct sketch *a, const struct sketch *b, double limit)
{
    if (a->complete != b->complete)
        return INFINITY;
    double longer = a->timed_s > b->timed_s ? a->timed_s : b->timed_s, worst = 0;
    for (size_t view = 0; view < SKETCH_VIEWS && longer > 0 && worst <= limit; view++) {
        double moved = difference(a->seconds[view], b->seconds[view]);
        double share = (moved + fabs(a->timed_s - b->timed_s)) / (2 * longer);
        worst = share > worst ? share : worst;
    }
    return worst;
}

static void join_sketch(struct sketch *mean, const struct sketch *added, double apart)
{
    double weight = (double)added->rank_count / (double)(mean->rank_count + added->rank_count);
    for (size_t view = 0; view < SKETCH_VIEWS; view++)
        for (size_t i = 0; i < SKETCH_BUCKETS; i++)
            mean->seconds[view][i] +=
                (float)weight * (added->seconds[view][i] - mean->seconds[view][i]);
    mean->timed_s += weight * (added->timed_s - mean->timed_s);
    mean->wall_s += weight * (added->wall_s - mean->wall_s);
    mean->measured_s += weight * (added->measured_s - mean->measured_s);
    mean->mpi_s += weight * (added->mpi_s - mean->mpi_s);
    mean->squared_distances +=
        added->squared_distances + apart * apart * weight * (double)mean->rank_count;
    mean->rank_count += added->rank_count;
}

static double scatter(const struct sketch *mean)
{
    return sqrt(mean->squared_distances / (double)mean->rank_count);
}

/* True if any were joined. */
static bool join_neighbours(struct similarity *similarity, bool within_noise)
{
    struct rank_group *groups = similarity->groups.items;
    size_t before = similarity->groups.count;
    for (size_t i = 0; i < similarity->groups.count; i++) {
        size_t kept = i + 1;
        for (size_t j = i + 1; j < similarity->groups.count; j++) {
            double noise =
                SCATTERS_APART * fmax(scatter(&groups[i].mean), scatter(&groups[j].mean));
            double limit = fmax(reach(similarity), within_noise ? fmin(noise, WIDEST_NOISE) : 0);
            double apart = distance(&groups[i].mean, &groups[j].mean, limit);
            if (apart <= limit) {
                join_sketch(&groups[i].mean, &groups[j].mean, apart);
                rank_set_join(&groups[i].ranks, &groups[j].ranks);
                rank_set_free(&groups[j].ranks);
            } else if (kept++ < j) {
                groups[kept - 1] = groups[j];
            }
        }
        similarity->groups.count = kept;
    }
    similarity->latest = 0;
    return similarity->groups.count < before;
}

/* The number of groups if none is within reach. */
static size_t nearest_group(const struct similarity *similarity, const struct sketch *sketch,
                            double *apart)
{
    size_t count = similarity->groups.count, nearest = count;
    *apart = reach(similarity);
    /* Neighbours tend to be alike, and at half the reach no other group can be much nearer. */
    for (size_t i = 0; i<count && * apart> reach(similarity) / 2; i++) {
        size_t group = (similarity->latest + i) % count;
        double away = distance(&similarity->groups.items[group].mean, sketch, *apart);
        if (away <= *apart) {
            *apart = away;
            nearest = group;
        }
    }
    return nearest;
}

static bool widen(struct similarity *similarity)
{
    if (reach(similarity) >= WIDEST_NOISE)
        return false;
    similarity->widening += WIDENING_STEP;
    join_neighbours(similarity, false);
    return true;
}

static void drop_a_group(struct similarity *similarity)
{
    struct rank_group *groups = similarity->groups.items, *largest = groups, *dropped = NULL;
    struct rank_group *end = groups + similarity->groups.count;
    for (struct rank_group *group = groups; group < end; group++)
        largest = group->mean.rank_count > largest->mean.rank_count ? group : largest;
    for (struct rank_group *group = groups; group < end; group++) {
        if (group == largest || (dropped && group->mean.rank_count > dropped->mean.rank_count))
            continue;
        if (group->oddness == 0)
            group->oddness = distance(&group->mean, &largest->mean, INFINITY);
        if (!dropped || group->mean.rank_count < dropped->mean.rank_count ||
            group->oddness < dropped->oddness)
            dropped = group;
    }
    if (!dropped)
        return;
    rank_set_free(&dropped->ranks);
    memmove(dropped, dropped + 1, (size_t)(end - dropped - 1) * sizeof *dropped);
    similarity->groups.count--;
}

/* Gives the set that the sketch's ranks belong in. */
static struct rank_set *place(struct similarity *similarity, const struct sketch *sketch)
{
    double apart;
    size_t group;
    while ((group = nearest_group(similarity, sketch, &apart)) == MOST_GROUPS && widen(similarity))
        continue;
    if (group == MOST_GROUPS) {
        drop_a_group(similarity);
        group--;
    }
    if (group == similarity->groups.count)
        LIST_APPEND(similarity->groups, (struct rank_group){.mean = *sketch});
    else
        join_sketch(&similarity->groups.items[group].mean, sketch, apart);
    similarity->latest = group;
    return &similarity->groups.items[group].ranks;
}

/* Work and waiting mirror each other, so the two never share a bucket. */
static size_t bucket_of(uint16_t hash, bool is_mpi)
{
    return is_mpi ? hash % MPI_BUCKETS
                  : MPI_BUCKETS + (hash * (SKETCH_BUCKETS - MPI_BUCKETS) >> 16);
}

void similarity_add(struct similarity *similarity, const struct profile *profile,
                    const struct catalog *catalog)
{
    uint64_t ticks[SKETCH_VIEWS][SKETCH_BUCKETS] = {0};
    for (size_t t = 0; t < profile->threads.count; t++) {
        const struct thread *thread = &profile->threads.items[t];
        for (const struct node *node = thread->nodes; node < thread->nodes + thread->node_count;
             node++) {
            const struct name *name = catalog_name(catalog, node->name);
            /* These say more about the launcher than about the program. */
            if (name->starts_or_ends_mpi)
                continue;
            ticks[0][bucket_of((uint16_t)name->hash, name->is_mpi)] += node->own_ticks;
            ticks[1][bucket_of((uint16_t)(name->hash >> 16), name->is_mpi)] += node->own_ticks;
        }
    }
    struct sketch sketch = {
        .wall_s = profile_seconds(profile, profile->process.wall_ticks),
        .measured_s = profile_seconds(profile, profile_measured_ticks(profile)),
        .mpi_s = profile_seconds(profile, profile->threads.items[0].mpi_ticks),
        .rank_count = 1,
        .complete = profile->process.status == STATUS_COMPLETE,
    };
    double tick_s = profile_seconds(profile, 1);
    for (size_t i = 0; i < SKETCH_BUCKETS; i++) {
        for (size_t view = 0; view < SKETCH_VIEWS; view++)
            sketch.seconds[view][i] = (float)((double)ticks[view][i] * tick_s);
        sketch.timed_s += sketch.seconds[0][i];
    }
    rank_set_add(place(similarity, &sketch), profile->rank, profile->rank);
}

void similarity_encode(const struct similarity *similarity, struct buffer *out)
{
    WIRE_PUT(out, similarity->widening);
    encode_uint(out, similarity->groups.count);
    for (size_t i = 0; i < similarity->groups.count; i++) {
        WIRE_PUT(out, similarity->groups.items[i].mean);
        wire_put_ranks(out, &similarity->groups.items[i].ranks);
    }
}

void similarity_merge(struct similarity *similarity, struct cursor *in)
{
    double widening;
    WIRE_TAKE(in, widening);
    similarity->widening = fmax(similarity->widening, widening);
    for (size_t left = decode_count(in); left > 0; left--) {
        struct sketch mean;
        WIRE_TAKE(in, mean);
        wire_take_ranks(in, place(similarity, &mean));
    }
}

static int largest_first(const void *first, const void *second)
{
    const struct rank_group *a = first, *b = second;
    if (a->mean.rank_count != b->mean.rank_count)
        return a->mean.rank_count > b->mean.rank_count ? -1 : 1;
    if (a->oddness != b->oddness)
        return a->oddness > b->oddness ? -1 : 1;
    return a->ranks.ranges.items[0].first < b->ranks.ranges.items[0].first ? -1 : 1;
}

static void sort_groups(struct similarity *similarity)
{
    qsort(similarity->groups.items, similarity->groups.count, sizeof(struct rank_group),
          largest_first);
}

static bool most_ranks_are_alone(const struct similarity *similarity)
{
    size_t ranks = 0, alone = 0;
    for (size_t i = 0; i < similarity->groups.count; i++) {
        ranks += similarity->groups.items[i].mean.rank_count;
        alone += similarity->groups.items[i].mean.rank_count == 1;
    }
    return 2 * alone > ranks;
}

void similarity_settle(struct similarity *similarity)
{
    struct rank_group *groups = similarity->groups.items;
    if (similarity->groups.count == 0)
        return;
    for (size_t i = 0; i < similarity->groups.count; i++)
        groups[i].oddness = 0;
    do
        sort_groups(similarity);
    while (join_neighbours(similarity, true) ||
           (most_ranks_are_alone(similarity) && widen(similarity)));
    for (size_t i = 1; i < similarity->groups.count; i++)
        if (groups[i].mean.rank_count < groups[0].mean.rank_count)
            groups[i].oddness = distance(&groups[i].mean, &groups[0].mean, INFINITY);
    sort_groups(similarity);
}

bool similarity_is_outlier(const struct similarity *similarity, size_t group, size_t rank_count)
{
    size_t size = similarity->groups.items[group].mean.rank_count;
    return 2 * size < similarity->groups.items[0].mean.rank_count &&
           (size == 1 || size * RANKS_FOR_AN_OUTLIER <= rank_count);
}

void similarity_free(struct similarity *similarity)
{
    for (size_t i = 0; i < similarity->groups.count; i++)
        rank_set_free(&similarity->groups.items[i].ranks);
    free(similarity->groups.items);
}
