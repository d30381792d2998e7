#include "pprof/predict/amounts.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "pprof/predict/machine.h"

struct scale {
    const char *unit; /* NULL ends a table */
    double worth;
};

static const struct scale plain[] = {{"", 1}, {0}}, factors[] = {{"", 1}, {"x", 1}, {0}};
static const struct scale times[] = {{"", 1},           {"s", 1},          {"sec", 1},
                                     {"ms", 1e-3},      {"msec", 1e-3},    {"us", 1e-6},
                                     {"\u00b5s", 1e-6}, {"\u03bcs", 1e-6}, {"ns", 1e-9},
                                     {"usec", 1e-6},    {"nsec", 1e-9},    {0}};

static const struct {
    const struct scale *scales; /* NULL for bytes */
    double least, most;
    bool may_be_unlimited, is_whole;
    const char *expected;
} measures[] = {
    [MEASURE_TIME] = {times, 0, 1e6, false, false, "a time up to 1e6 s, such as 2us or 1.5e-6"},
    [MEASURE_BANDWIDTH] = {NULL, 1e-3, 1e30, true, false,
                           "a bandwidth above 0, such as 12.5GB/s, 100Gbit/s, 1e9 or inf"},
    [MEASURE_SIZE] = {NULL, 0, 1e18, true, false, "a size, such as 4096, 64KiB or unlimited"},
    [MEASURE_FACTOR] = {factors, 0, 1e9, false, false, "a factor from 0 to 1e9, such as 0.5"},
    [MEASURE_SPEED] = {factors, 1e-9, 1e9, true, false, "a factor above 0, such as 2 or 0.5"},
    [MEASURE_LANES] = {plain, 1, MOST_LANES, true, true,
                       "a whole number from 1 to 1024, or unlimited"},
    [MEASURE_COUNT] = {plain, 1, 1e9, false, true, "a whole number from 1 up"},
};

static bool take(const char **text, const char *start)
{
    bool is_there = strncasecmp(*text, start, strlen(start)) == 0;
    *text += is_there ? strlen(start) : 0;
    return is_there;
}

/* Networks are sold in powers of ten, and buffers in powers of two. NAN if the unit is unknown, or
 * if only its case could tell bits from bytes and does not. */
static double worth_in_bytes(const char *unit, bool is_rate)
{
    static const char prefixes[] = "kmgt";
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    bool is_all_small = prefix && islower((unsigned char)*unit) && *unit != 'k';
    unit += prefix != NULL;
    bool is_binary = prefix && (take(&unit, "i") || !is_rate);
    double worth = prefix ? pow(is_binary ? 1024 : 1000, (double)(prefix - prefixes + 1)) : 1;
    if (is_rate && (take(&unit, "bits") || take(&unit, "bit"))) {
        worth /= 8;
    } else if (!take(&unit, "bytes") && !take(&unit, "byte")) {
        if (is_rate && *unit == 'b')
            worth = is_all_small && strcmp(unit, "bps") != 0 ? NAN : worth / 8;
        take(&unit, "b");
    }
    if (is_rate && !take(&unit, "/sec") && !take(&unit, "/s"))
        take(&unit, "ps");
    return *unit ? NAN : worth;
}

static double worth_of(enum measure measure, const char *unit)
{
    const struct scale *scale = measures[measure].scales;
    if (!scale)
        return worth_in_bytes(unit, measure == MEASURE_BANDWIDTH);
    while (scale->unit && strcasecmp(unit, scale->unit) != 0)
        scale++;
    return scale->unit ? scale->worth : NAN;
}

bool amount_parse(enum measure measure, const char *text, double *amount)
{
    static const char *const unlimited[] = {"inf", "infinite", "infinity", "unlimited"};
    for (size_t i = 0; i < COUNT_OF(unlimited); i++) {
        if (strcasecmp(text, unlimited[i]) == 0) {
            *amount = INFINITY;
            return measures[measure].may_be_unlimited;
        }
    }
    char *unit;
    double number = strtod(text, &unit);
    if (unit == text || text + strspn(text, "0123456789.eE+-") < unit)
        return false;
    *amount = number * worth_of(measure, unit + strspn(unit, " \t"));
    return *amount >= measures[measure].least && *amount <= measures[measure].most &&
           (!measures[measure].is_whole || *amount == floor(*amount));
}

const char *amount_expected(enum measure measure)
{
    return measures[measure].expected;
}

const char *bandwidth_phrase(double bandwidth, struct pool *pool)
{
    static const char *const units[] = {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"};
    if (isinf(bandwidth))
        return "unlimited";
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && bandwidth >= 999.5; unit++)
        bandwidth /= 1000;
    return pool_printf(pool, "%.3g %s", bandwidth, units[unit]);
}
