/* The inside of PROF_START and PROF_STOP. */
#ifndef CORE_TIMERS_H
#define CORE_TIMERS_H

#include "lib/core/database.h"

/* As PROF_START, for our own timers, which PROF_STOP ends. */
void timer_start_in(const char *groups, const char *name) SHARED(timer_start_in);

/* Warns about the innermost timer that is still open. `occasion` completes "... when". */
void timers_warn_if_open(const struct thread *thread, const char *occasion);

/* Times some pairs on the calling thread, outside its tree. */
void timers_measure_cost(struct thread *thread);

/* For one pair, in thousandths of a tick; 0 until it is measured. */
uint64_t timers_cost_milliticks(void);

#endif
