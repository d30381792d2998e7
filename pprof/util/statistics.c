#include "pprof/util/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/hash.h"
#include "pprof/util/order.h"

#define VALUES_KEPT 65536
/* Three standard deviations of a normal distribution, in median absolute deviations. */
#define OUTLYING_DEVIATIONS 4.45

static int ascending(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return COMPARE(a, b);
}

void sort_ascending(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

double median_by_sorting(double *values, size_t count)
{
    if (!count)
        return 0;
    sort_ascending(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

size_t reservoir_place(uint64_t seen, size_t room)
{
    uint64_t place = seen < room ? seen : hash_mix(hash_mix(1, seen), seen) % (seen + 1);
    return place < room ? (size_t)place : SIZE_MAX;
}

void series_add(struct series *series, double value)
{
    RESERVOIR_OFFER(series->kept, series->seen++, VALUES_KEPT, value);
}

double series_median(struct series *series)
{
    return median_by_sorting(series->kept.items, series->kept.count);
}

struct usual_range series_usual_range(struct series *series, double least_share)
{
    size_t count = series->kept.count;
    double median = series_median(series);
    double *distances = allocate(count, sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(series->kept.items[i] - median);
    double reach =
        fmax(OUTLYING_DEVIATIONS * median_by_sorting(distances, count), least_share * fabs(median));
    free(distances);
    return (struct usual_range){median, median - reach, median + reach};
}
