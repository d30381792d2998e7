/* The process's measured time: ticks of its clock, less those that passed during pauses. */
#ifndef CORE_TIMEBASE_H
#define CORE_TIMEBASE_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/compiler.h"

/* Marks the start of the process. Later calls do nothing. */
void timebase_start(void);

/* Called once, before anything is timed. */
void timebase_choose(bool allow_cycle_counter);
bool timebase_uses_cycle_counter(void) SHARED(timebase_uses_cycle_counter);

uint64_t timebase_origin(void) SHARED(timebase_origin);
uint64_t timebase_started_ns(void); /* the origin, since 1970 */
uint64_t timebase_now(void) SHARED(timebase_now);
uint64_t timebase_wall_now(void) SHARED(timebase_wall_now); /* pauses included */
uint64_t timebase_ticks_per_second(void) SHARED(timebase_ticks_per_second);

/* Tells the database that the process lives, and how fast its clock runs. */
void timebase_beat(void);

/* The caller serialises these. */
void timebase_pause(void);
void timebase_resume(void);
uint64_t timebase_paused_ticks(void); /* of the pauses that have ended */

#endif
