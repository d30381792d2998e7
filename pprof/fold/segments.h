/* Cuts a row of labelled samples where the mix of their labels changes. */
#ifndef PPROF_FOLD_SEGMENTS_H
#define PPROF_FOLD_SEGMENTS_H

#include <stddef.h>
#include <stdint.h>

#define MOST_SEGMENTS 64

struct labelled {
    double position;
    uint32_t label;
};

/* The samples are in order of position. Neighbouring segments are led by different labels. Returns
 * the number of boundaries, whose positions it gives in order. */
size_t segment_boundaries(const struct labelled *samples, size_t count,
                          double boundaries[MOST_SEGMENTS]);

#endif
