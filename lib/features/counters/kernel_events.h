/* The kernel's generic events, counted without PAPI. PAPI offers none of them on a processor that
 * is newer than its tables. */
#ifndef FEATURES_COUNTERS_KERNEL_EVENTS_H
#define FEATURES_COUNTERS_KERNEL_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/perf_file.h"

#define NO_KERNEL_EVENT (-1)

/* Codes count up from 0. Past the last, the name is NULL. */
int kernel_event_code(const char *name);
const char *kernel_event_name(int code);
const char *kernel_event_description(int code);

/* For the calling thread. Returns NULL, or why it cannot be counted. */
const char *kernel_event_start(int code, struct perf_file *file);

/* Safe in a signal handler. */
bool kernel_event_read(const struct perf_file *file, int64_t *value);

#endif
