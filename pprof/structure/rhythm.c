#include "pprof/structure/rhythm.h"

#include <stdlib.h>

#include "pprof/util/statistics.h"

#define LONGEST_RHYTHM 2048
#define PAIRS_COMPARED 4096
#define FEWEST_PERIODS 3
#define PERIODS_AVERAGED 9
/* A lag must bring the mismatch down to these shares of that at shorter lags, and of the last. */
#define SHARE_OF_USUAL 0.65
#define SHARE_OF_LAST 0.75
/* A gap is slight beside one that is this many times longer. */
#define SLIGHT 12
#define SLIGHT_SHARE 0.15
#define ALIKE 1.25
#define FEW_GAPS 8

/* The mean, without the two longest. */
static double usual_mean(const double *gaps, size_t count)
{
    double sum = 0, longest = 0, second = 0;
    for (size_t i = 0; i < count; i++) {
        sum += gaps[i];
        second = fmax(second, fmin(longest, gaps[i]));
        longest = fmax(longest, gaps[i]);
    }
    return fmax(sum - longest - second, 1) / (double)count;
}

static double mismatch(const double *levels, size_t lag, size_t pairs)
{
    double sum = 0;
    for (size_t i = 0; i < pairs; i++)
        sum += level_distance(levels[i], levels[i + lag]);
    return sum / (double)pairs;
}

/* Where a few periods in a row are most alike, which is where nothing was inserted. */
static size_t steadiest_start(const double *levels, size_t count, size_t length, size_t periods)
{
    size_t width = (periods - 1) * length, best = 0;
    double sum = mismatch(levels, length, width) * (double)width, least = sum;
    for (size_t i = 1; i + width + length <= count; i++) {
        sum += level_distance(levels[i + width - 1], levels[i + width - 1 + length]) -
               level_distance(levels[i - 1], levels[i - 1 + length]);
        if (sum < least)
            least = sum, best = i;
    }
    return best;
}

static void describe(struct rhythm *rhythm, const double *gaps, const double *levels, size_t count,
                     struct pool *pool)
{
    size_t length = rhythm->length;
    size_t periods = count / length < PERIODS_AVERAGED ? count / length : PERIODS_AVERAGED;
    gaps += steadiest_start(levels, count, length, periods);
    rhythm->gaps = pool_allocate(pool, length, sizeof(double));
    rhythm->levels = pool_allocate(pool, 2 * length, sizeof(double));
    for (size_t i = 0; i < length; i++) {
        double values[PERIODS_AVERAGED];
        for (size_t period = 0; period < periods; period++)
            values[period] = gaps[period * length + i];
        rhythm->gaps[i] = median_by_sorting(values, periods);
        rhythm->levels[i] = rhythm->levels[length + i] = rhythm_level(rhythm, rhythm->gaps[i]);
    }
    rhythm->contrast = INFINITY;
    for (size_t shift = 1; shift <= length / 2; shift++)
        rhythm->contrast =
            fmin(rhythm->contrast, mismatch(rhythm->levels, shift, length) * (double)length);
}

size_t rhythms_find(const double *gaps, size_t count, struct rhythm rhythms[MOST_RHYTHMS],
                    struct pool *pool)
{
    size_t most = (size_t)FEWEST_PERIODS * LONGEST_RHYTHM;
    if (count > most)
        gaps += (count - most) / 2, count = most;
    if (count < (size_t)4 * FEWEST_PERIODS)
        return 0;
    struct rhythm rhythm = {.floor_ns = usual_mean(gaps, count) / 4};
    double *levels = allocate(count, sizeof *levels);
    for (size_t i = 0; i < count; i++)
        levels[i] = rhythm_level(&rhythm, gaps[i]);
    size_t found = 0, longest = count / FEWEST_PERIODS;
    size_t pairs = count - longest < PAIRS_COMPARED ? count - longest : PAIRS_COMPARED;
    double sum = mismatch(levels, 1, pairs), last = sum;
    for (size_t lag = 2; lag <= longest && last > 0; lag++) {
        double here = mismatch(levels, lag, pairs);
        if (here < SHARE_OF_USUAL * sum / (double)(lag - 1) &&
            (!found || here < SHARE_OF_LAST * last)) {
            found -= found == MOST_RHYTHMS;
            rhythm.length = lag;
            rhythms[found++] = rhythm;
            last = here;
        }
        sum += here;
    }
    for (size_t i = 0; i < found; i++)
        describe(&rhythms[i], gaps, levels, count, pool);
    free(levels);
    return found;
}

size_t rhythm_longest_gap(const struct rhythm *rhythm)
{
    size_t longest = 0;
    for (size_t i = 1; i < rhythm->length; i++)
        longest = rhythm->gaps[i] > rhythm->gaps[longest] ? i : longest;
    return longest;
}

static bool is_slight(const struct rhythm *rhythm, size_t gap, size_t longest)
{
    return rhythm->gaps[gap] * SLIGHT < rhythm->gaps[longest];
}

static size_t most_alike(const struct rhythm *rhythm)
{
    size_t most = 0;
    for (size_t i = 0; i < rhythm->length; i++) {
        size_t alike = 0;
        for (size_t j = 0; j < rhythm->length; j++)
            alike +=
                rhythm->gaps[j] >= rhythm->gaps[i] && rhythm->gaps[j] <= ALIKE * rhythm->gaps[i];
        most = alike > most ? alike : most;
    }
    return most;
}

bool rhythm_is_uneven(const struct rhythm *rhythm)
{
    size_t longest = rhythm_longest_gap(rhythm), slight = 0;
    double whole = 0, slight_time = 0;
    for (size_t i = 0; i < rhythm->length; i++) {
        whole += rhythm->gaps[i];
        slight += is_slight(rhythm, i, longest);
        slight_time += is_slight(rhythm, i, longest) ? rhythm->gaps[i] : 0;
    }
    return (3 * slight >= rhythm->length && slight_time < SLIGHT_SHARE * whole) ||
           (rhythm->length <= FEW_GAPS && 2 * most_alike(rhythm) < rhythm->length);
}

struct rhythm rhythm_turned(const struct rhythm *rhythm, size_t first, struct pool *pool)
{
    size_t length = rhythm->length, longest = rhythm_longest_gap(rhythm);
    while (is_slight(rhythm, first % length, longest))
        first++;
    struct rhythm turned = *rhythm;
    turned.gaps = pool_allocate(pool, length, sizeof(double));
    turned.levels = pool_allocate(pool, length, sizeof(double));
    for (size_t i = 0; i < length; i++) {
        turned.gaps[i] = rhythm->gaps[(first + i) % length];
        turned.levels[i] = rhythm->levels[(first + i) % length];
    }
    return turned;
}
