/* Times, bandwidths and sizes as people write them about a machine. */
#ifndef PPROF_PREDICT_AMOUNTS_H
#define PPROF_PREDICT_AMOUNTS_H

#include <stdbool.h>

#include "pprof/util/memory.h"

enum measure {
    MEASURE_TIME,      /* in seconds */
    MEASURE_BANDWIDTH, /* in bytes a second */
    MEASURE_SIZE,
    MEASURE_FACTOR, /* may be 0 */
    MEASURE_SPEED,
    MEASURE_LANES,
    MEASURE_COUNT,
};

/* An unlimited amount is infinite. */
bool amount_parse(enum measure measure, const char *text, double *amount);

/* What it should have been, as in "a time, such as 2us". */
const char *amount_expected(enum measure measure);

/* In powers of ten, as amount_parse() reads it. */
const char *bandwidth_phrase(double bandwidth, struct pool *pool);

#endif
