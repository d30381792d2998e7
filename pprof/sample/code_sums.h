/* Sampled time by function, or by source line. */
#ifndef PPROF_SAMPLE_CODE_SUMS_H
#define PPROF_SAMPLE_CODE_SUMS_H

#include "pprof/sample/spots.h"

struct code_sum {
    const char *function, *module;
    const char *file; /* "" if unknown, or if these are sums by function */
    unsigned line;
    struct weight exclusive, inclusive;
    uint64_t last_spot; /* so that recursion counts once */
};

/* Start with only `by_line` set. Texts are those of the spots. */
struct code_sums {
    bool by_line;
    struct weight total;
    struct map rows; /* to struct code_sum */
    struct buffer key;
    uint64_t spots;
};

void code_sums_add(struct code_sums *sums, const struct spot *spot);

static inline const struct code_sum *code_sum_at(const struct code_sums *sums, size_t row)
{
    return map_value(&sums->rows, row);
}

/* Releases everything and leaves them ready for use. */
void code_sums_clear(struct code_sums *sums);

#endif
