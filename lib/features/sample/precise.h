/* The processor's events for loads and stores, as the kernel describes them. */
#ifndef SAMPLE_PRECISE_H
#define SAMPLE_PRECISE_H

#include "lib/base/perf_file.h"

#define EVENT_SOURCES "/sys/bus/event_source/devices"

/* Only the type and the configuration of each are set. */
struct precise_events {
    bool has_loads, has_stores;
    bool needs_companion; /* loads count only in a group that it leads */
    struct perf_event_attr loads, stores, companion;
};

void precise_events_find(struct precise_events *events, const char *sources);

#endif
