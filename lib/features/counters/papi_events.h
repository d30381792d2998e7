/* The PAPI half of events.h. Without PAPI, each function says that it is missing. */
#ifndef FEATURES_COUNTERS_PAPI_EVENTS_H
#define FEATURES_COUNTERS_PAPI_EVENTS_H

#include "lib/features/counters/events.h"

bool papi_offers(const char *name);

/* Gives the plan's last event its code and set. */
const char *papi_plan_last_event(struct event_plan *plan);

const char *papi_start_set(const struct event_plan *plan, int set, int *handle);
bool papi_read_set(int handle, long long *values);
void papi_stop_set(int handle);
void papi_forget_thread(void);
const char *papi_list(void (*visit)(const char *name, const char *description));

#endif
