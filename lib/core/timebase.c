#include "lib/core/timebase.h"

#include <pthread.h>

#include "lib/base/clock.h"
#include "lib/core/root.h"

#define SHORTEST_CALIBRATION_NS 200000

static struct clock_reading origin;
static uint64_t started_ns;
static bool uses_cycle_counter;
static _Atomic uint64_t paused_ticks;
static _Atomic uint64_t frozen_at; /* 0 while running */

static void mark_origin(void)
{
    started_ns = clock_nanoseconds(CLOCK_REALTIME);
    origin = clock_read_both();
}

void timebase_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, mark_origin);
}

void timebase_choose(bool allow_cycle_counter)
{
    uses_cycle_counter = allow_cycle_counter && cycle_counter_is_steady();
    struct clock_record *record = &database()->clock;
    record->uses_cycle_counter = uses_cycle_counter;
    record->origin = timebase_origin();
    record->started_ns = started_ns;
    timebase_beat();
}

bool timebase_uses_cycle_counter(void)
{
    return uses_cycle_counter;
}

uint64_t timebase_origin(void)
{
    return uses_cycle_counter ? origin.cycles : origin.nanoseconds;
}

uint64_t timebase_started_ns(void)
{
    return started_ns;
}

uint64_t timebase_wall_now(void)
{
    return uses_cycle_counter ? cycle_counter() : clock_nanoseconds(CLOCK_MONOTONIC);
}

uint64_t timebase_now(void)
{
    uint64_t frozen = frozen_at;
    return frozen ? frozen : timebase_wall_now() - paused_ticks;
}

uint64_t timebase_ticks_per_second(void)
{
    if (!uses_cycle_counter)
        return SECOND;
    struct clock_reading now;
    do
        now = clock_read_both();
    while (now.nanoseconds - origin.nanoseconds < SHORTEST_CALIBRATION_NS);
    /* Integers, since the program may trap inexact floating-point results. */
    return (uint64_t)((unsigned __int128)(now.cycles - origin.cycles) * SECOND /
                      (now.nanoseconds - origin.nanoseconds));
}

void timebase_beat(void)
{
    struct clock_record *record = &database()->clock;
    record->ticks_per_second = timebase_ticks_per_second();
    record->last_beat = timebase_wall_now();
}

void timebase_pause(void)
{
    database()->clock.frozen_at = frozen_at = timebase_now();
}

void timebase_resume(void)
{
    if (!frozen_at)
        return;
    struct clock_record *record = &database()->clock;
    record->last_beat = timebase_wall_now();
    record->paused_ticks = paused_ticks = timebase_wall_now() - frozen_at;
    record->frozen_at = frozen_at = 0;
}

uint64_t timebase_paused_ticks(void)
{
    return paused_ticks;
}
