/* Choosing and reading events. PAPI is loaded only when more than cpu_time is asked for. */
#ifndef FEATURES_COUNTERS_EVENTS_H
#define FEATURES_COUNTERS_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/perf_file.h"

#define CPU_TIME "cpu_time"
#define MOST_EVENTS 32
#define EVENT_NAME_SIZE 256

/* For events that are in none of PAPI's sets. */
enum {
    FROM_CPU_CLOCK = -1,
    FROM_KERNEL = -2
};

struct event {
    char name[EVENT_NAME_SIZE];
    int code;
    int set; /* of the plan, or one of the above */
};

/* Events that work together here. PAPI needs a set for each of its components. */
struct event_plan {
    struct event events[MOST_EVENTS];
    int event_count;
    struct {
        int component;
        bool multiplexed;
    } sets[MOST_EVENTS];
    int set_count;
};

/* One thread's running events. */
struct event_reader {
    int sets[MOST_EVENTS];
    int set_count;
    struct perf_file files[MOST_EVENTS]; /* by event */
};

/* Tries the event beside those planned. Returns NULL, or why it cannot be measured. */
const char *event_plan_add(struct event_plan *plan, const char *name);

/* All three are for the thread that is measured. Starting returns NULL, or why it failed. */
const char *events_start(const struct event_plan *plan, struct event_reader *reader);
bool events_read(const struct event_plan *plan, const struct event_reader *reader, int64_t *values);
void events_stop(struct event_reader *reader, bool thread_ends);

/* As reading, for the events that a signal handler may read. Returns a bit for each of them. */
uint32_t events_peek(const struct event_plan *plan, const struct event_reader *reader,
                     int64_t *values);

/* Visits every event that can be measured here. Returns NULL, or why PAPI's are missing. */
const char *events_list(void (*visit)(const char *name, const char *description));

#endif
