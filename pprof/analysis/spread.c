#include "pprof/analysis/spread.h"

#include <math.h>

/* Welford's update, which stays exact where large values differ little. */
static void add_equal_values(struct spread *spread, double value, size_t copies, size_t source)
{
    if (spread->count == 0 || value < spread->min) {
        spread->min = value;
        spread->min_source = source;
    }
    if (spread->count == 0 || value > spread->max) {
        spread->max = value;
        spread->max_source = source;
    }
    spread->count += copies;
    spread->sum += value * (double)copies;
    double step = (value - spread->mean) * (double)copies;
    spread->mean += step / (double)spread->count;
    spread->squared_deviations += step * (value - spread->mean);
}

void spread_add(struct spread *spread, double value, size_t source)
{
    add_equal_values(spread, value, 1, source);
}

void spread_pad(struct spread *spread, size_t count)
{
    if (spread->count < count)
        add_equal_values(spread, 0, count - spread->count, spread->count);
}

double spread_deviation(const struct spread *spread)
{
    return spread->count ? sqrt(fmax(spread->squared_deviations, 0) / (double)spread->count) : 0;
}
