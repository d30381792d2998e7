#include "pprof/util/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/hash.h"

#define VALUES_KEPT 65536
/* Three standard deviations of a normal distribution, in median absolute deviations. */
#define OUTLYING_DEVIATIONS 4.45

static int ascending(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double median_by_sorting(double *values, size_t count)
{
    if (!count)
        return 0;
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

size_t reservoir_place(uint64_t seen, size_t room)
{
    uint64_t place = seen < room ? seen : hash_mix(hash_mix(1, seen), seen) % (seen + 1);
    return place < room ? (size_t)place : SIZE_MAX;
}

void moments_add(struct moments *moments, double value)
{
    double before = moments_mean(moments);
    if (!moments->count++)
        moments->least = moments->most = before = value;
    moments->sum += value;
    moments->least = value < moments->least ? value : moments->least;
    moments->most = value > moments->most ? value : moments->most;
    moments->squares += (value - before) * (value - moments_mean(moments));
}

double moments_mean(const struct moments *moments)
{
    return moments->count ? moments->sum / (double)moments->count : 0;
}

double moments_deviation(const struct moments *moments)
{
    return moments->squares > 0 ? sqrt(moments->squares / (double)moments->count) : 0;
}

void series_add(struct series *series, double value)
{
    size_t place = reservoir_place(series->moments.count, VALUES_KEPT);
    if (place == series->kept.count)
        LIST_APPEND(series->kept, value);
    else if (place != SIZE_MAX)
        series->kept.items[place] = value;
    moments_add(&series->moments, value);
}

struct usual_range series_usual_range(struct series *series, double least_share)
{
    size_t count = series->kept.count;
    double median = median_by_sorting(series->kept.items, count);
    double *distances = allocate(count, sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(series->kept.items[i] - median);
    double reach =
        fmax(OUTLYING_DEVIATIONS * median_by_sorting(distances, count), least_share * fabs(median));
    free(distances);
    return (struct usual_range){median, median - reach, median + reach};
}
