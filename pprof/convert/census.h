/* What an export must know before it writes: which messages have both their ends in the excerpt,
 * and who belongs to each communicator. */
#ifndef PPROF_CONVERT_CENSUS_H
#define PPROF_CONVERT_CENSUS_H

#include "pprof/convert/excerpt.h"

struct census {
    struct map channels;
    struct rank_set *members; /* for each communicator of the trace */
    size_t communicator_count;
};

struct census census_take(struct excerpt *excerpt);
void census_free(struct census *census);

struct pairing {
    uint64_t message; /* from 1, and the same at both ends; 0 if the other end is missing */
    bool misleads;    /* it is missing, and a reader that pairs by order would take a later one */
};

/* For a send or a receive of that rank. */
struct pairing census_pair(const struct census *census, uint32_t rank, const struct event *event);

#endif
