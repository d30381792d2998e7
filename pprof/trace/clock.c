#include "pprof/trace/clock.h"

static trace_time within_range(double ns)
{
    ns = ns > 0 ? ns : 0;
    return (trace_time)(ns < (double)LAST_MOMENT ? ns : (double)LAST_MOMENT);
}

static size_t knots_up_to(const struct time_knot *knots, size_t count, trace_time time)
{
    size_t passed = 0;
    while (passed < count) {
        size_t middle = passed + (count - passed) / 2;
        if (knots[middle].at <= time)
            passed = middle + 1;
        else
            count = middle;
    }
    return passed;
}

static trace_time after_knots(const struct time_knot *knots, size_t count, size_t passed,
                              trace_time time)
{
    if (passed == 0)
        return time;
    const struct time_knot *knot = &knots[passed - 1];
    if (passed == count || knot[1].shift == knot->shift)
        return time + knot->shift < LAST_MOMENT ? time + knot->shift : LAST_MOMENT;
    trace_time start = knot->at + knot->shift, rise = knot[1].at + knot[1].shift - start;
    double slope = (double)rise / (double)(knot[1].at - knot->at);
    return start + time_within((trace_time)((double)(time - knot->at) * slope + 0.5), 0, rise);
}

trace_time time_corrected(const struct time_knot *knots, size_t count, trace_time time)
{
    return after_knots(knots, count, knots_up_to(knots, count, time), time);
}

void time_knots_repair(struct time_knot *knots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        trace_time at = time_within(knots[i].at, i ? knots[i - 1].at : 0, LAST_MOMENT);
        trace_time earliest = i ? knots[i - 1].at + knots[i - 1].shift : at;
        knots[i] =
            (struct time_knot){at, time_within(knots[i].shift, earliest - at, LAST_MOMENT - at)};
    }
}

static inline trace_time uncorrected(const struct clock_map *clock, int64_t tick)
{
    return within_range((double)(tick - clock->origin) * clock->ns_per_tick + clock->origin_ns +
                        0.5);
}

trace_time clock_time(const struct clock_map *clock, int64_t tick)
{
    return time_corrected(clock->knots, clock->knot_count, uncorrected(clock, tick));
}

trace_time clock_duration(const struct clock_map *clock, int64_t ticks)
{
    return within_range((double)ticks * clock->ns_per_tick + 0.5);
}

int64_t clock_first_tick(const struct clock_map *clock, trace_time time)
{
    int64_t first = 0;
    for (int64_t end = time > 0 ? LAST_MOMENT + 1 : 0; first < end;) {
        int64_t middle = first + (end - first) / 2;
        if (clock_time(clock, middle) < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

void clock_apply(const struct clock_map *clock, struct event *events, size_t count)
{
    const struct clock_map map = *clock; /* a copy can stay in registers */
    for (size_t i = 0; i < count; i++)
        events[i].time = uncorrected(&map, events[i].time);
    if (map.knot_count == 0 || count == 0)
        return;
    size_t passed = knots_up_to(map.knots, map.knot_count, events[0].time);
    for (size_t i = 0; i < count; i++) {
        while (passed < map.knot_count && map.knots[passed].at <= events[i].time)
            passed++;
        events[i].time = after_knots(map.knots, map.knot_count, passed, events[i].time);
    }
}
