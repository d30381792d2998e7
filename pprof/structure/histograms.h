/* How a rank's bursts are spread over duration, instructions and clock frequency. */
#ifndef PPROF_STRUCTURE_HISTOGRAMS_H
#define PPROF_STRUCTURE_HISTOGRAMS_H

#include "pprof/structure/bursts.h"

#define HISTOGRAM_BINS 512

enum burst_metric {
    METRIC_DURATION,
    METRIC_INSTRUCTIONS,
    METRIC_FREQUENCY,
    METRIC_COUNT,
};

struct bin {
    uint64_t bursts;
    double ns;
};

struct histograms {
    struct bin bins[METRIC_COUNT][HISTOGRAM_BINS];
};

void histograms_add(struct histograms *histograms, const struct known_counters *counters,
                    const struct burst *burst);

/* "duration_s", "instructions" or "frequency_hz", and the lower edge of a bin in that unit. */
const char *metric_name(enum burst_metric metric);
double bin_edge(enum burst_metric metric, size_t bin);

struct histogram_row {
    struct rank_range ranks;
    struct histograms histograms;
};

/* For people: a strip for each row, on one axis. Draws nothing of what was not measured. */
void histograms_draw(const struct histogram_row *rows, size_t count, struct sink *sink,
                     bool unicode);

#endif
