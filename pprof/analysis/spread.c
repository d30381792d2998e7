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

/* Chan's rule. */
void spread_merge(struct spread *spread, const struct spread *added, size_t source_offset)
{
    if (added->count == 0)
        return;
    if (spread->count == 0 || added->min < spread->min) {
        spread->min = added->min;
        spread->min_source = added->min_source + source_offset;
    }
    if (spread->count == 0 || added->max > spread->max) {
        spread->max = added->max;
        spread->max_source = added->max_source + source_offset;
    }
    double share = (double)added->count / (double)(spread->count + added->count);
    double distance = added->mean - spread->mean;
    spread->squared_deviations +=
        added->squared_deviations + distance * distance * (double)spread->count * share;
    spread->mean += distance * share;
    spread->sum += added->sum;
    spread->count += added->count;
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
