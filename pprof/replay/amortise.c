#include "pprof/replay/amortise.h"

#include <stdlib.h>

#include "pprof/replay/in_order.h"

/* A power of two, so that the slope is exact. */
#define TIME_TO_GIVE_BACK_ONE 1024
#define NO_ARRIVAL SIZE_MAX

/* The departures that some arrivals must follow. */
struct gate {
    trace_time latest; /* corrected, of those that have been dropped from the end */
    size_t arrivals_left, count;
    struct passage departures[];
};

struct arrival {
    trace_time time;
    struct gate *gate; /* NULL once it is done */
    size_t next;       /* on the same clock */
    uint32_t clock;
};

struct amortiser amortiser_new(size_t clock_count, trace_time hold)
{
    return (struct amortiser){.clocks = allocate(clock_count, sizeof(struct amortised_clock)),
                              .clock_count = clock_count,
                              .hold = hold};
}

void amortiser_free(struct amortiser *amortiser)
{
    for (size_t i = 0; i < amortiser->clock_count; i++)
        free(amortiser->clocks[i].knots.items);
    free(amortiser->clocks);
    free(amortiser->arrivals.items);
}

void amortiser_require(struct amortiser *amortiser, const struct passage *departures,
                       size_t departure_count, const struct passage *arrivals, size_t arrival_count)
{
    if (arrival_count == 0)
        return;
    struct gate *gate = allocate(1, sizeof *gate + departure_count * sizeof *departures);
    gate->arrivals_left = arrival_count;
    gate->count = departure_count;
    memcpy(gate->departures, departures, departure_count * sizeof *departures);
    for (size_t i = 0; i < arrival_count; i++)
        LIST_APPEND(amortiser->arrivals,
                    (struct arrival){arrivals[i].time, gate, NO_ARRIVAL, arrivals[i].clock});
}

static trace_time corrected(const struct amortised_clock *clock, trace_time time)
{
    return time_corrected(clock->knots.items, clock->knots.count, time);
}

/* The last two knots are always the end of the hold, and the end of the giving back. */
static void jump(struct amortiser *amortiser, struct amortised_clock *clock, trace_time time,
                 trace_time shift)
{
    trace_time before = 0;
    if (clock->knots.count) {
        struct time_knot *last = &clock->knots.items[clock->knots.count - 1], *held = last - 1;
        /* An arrival that became known late is beyond help. */
        if (time < held[-1].at)
            return;
        if (time <= held->at) {
            before = held->shift;
            clock->knots.count -= 2;
        } else if (time < last->at) {
            trace_time given = (time - held->at) / TIME_TO_GIVE_BACK_ONE;
            before = held->shift - given;
            *last = (struct time_knot){held->at + given * TIME_TO_GIVE_BACK_ONE, before};
        }
    }
    trace_time most = LAST_MOMENT / TIME_TO_GIVE_BACK_ONE;
    shift = shift < most ? shift : most;
    trace_time held_until = time + amortiser->hold;
    LIST_APPEND(clock->knots, (struct time_knot){time, before});
    LIST_APPEND(clock->knots, (struct time_knot){time, shift});
    LIST_APPEND(clock->knots, (struct time_knot){held_until, shift});
    LIST_APPEND(clock->knots, (struct time_knot){held_until + shift * TIME_TO_GIVE_BACK_ONE, 0});
    if (shift > amortiser->largest_shift)
        amortiser->largest_shift = shift;
}

static void pass_gate(struct amortiser *amortiser, struct arrival *arrival)
{
    struct amortised_clock *clock = &amortiser->clocks[arrival->clock];
    if (corrected(clock, arrival->time) < arrival->gate->latest)
        jump(amortiser, clock, arrival->time, arrival->gate->latest - arrival->time);
    if (--arrival->gate->arrivals_left == 0)
        free(arrival->gate);
    arrival->gate = NULL;
    clock->next = arrival->next;
}

/* The departure whose time is not final yet, or NULL. A clock that is itself waiting is taken as it
 * stands: no order of events can satisfy such a circle. */
static const struct passage *obstacle(struct amortiser *amortiser, struct gate *gate,
                                      trace_time known_until)
{
    for (; gate->count > 0; gate->count--) {
        const struct passage *departure = &gate->departures[gate->count - 1];
        const struct amortised_clock *clock = &amortiser->clocks[departure->clock];
        if (departure->time >= known_until ||
            (!clock->is_waiting && clock->next != NO_ARRIVAL &&
             amortiser->arrivals.items[clock->next].time <= departure->time))
            return departure;
        /* A later jump may cut the giving back short, and so add a nanosecond. */
        trace_time time = corrected(clock, departure->time);
        time += time > departure->time;
        gate->latest = time > gate->latest ? time : gate->latest;
    }
    return NULL;
}

/* Does the clock's next arrival, after all that it depends on. False if some of that is unknown. */
static bool settle(struct amortiser *amortiser, uint32_t first, uint32_t *waiting,
                   trace_time known_until)
{
    size_t depth = 0;
    for (waiting[depth++] = first; depth > 0;) {
        struct amortised_clock *clock = &amortiser->clocks[waiting[depth - 1]];
        struct arrival *arrival = &amortiser->arrivals.items[clock->next];
        clock->is_waiting = true;
        const struct passage *departure = obstacle(amortiser, arrival->gate, known_until);
        if (departure && departure->time >= known_until)
            return false;
        if (departure) {
            waiting[depth++] = departure->clock;
        } else {
            pass_gate(amortiser, arrival);
            clock->is_waiting = false;
            depth--;
        }
    }
    return true;
}

void amortiser_advance(struct amortiser *amortiser, trace_time known_until)
{
    struct arrival *arrivals = amortiser->arrivals.items;
    size_t count = amortiser->arrivals.count;
    sort_by_time(arrivals, count, sizeof *arrivals, NULL);
    for (size_t i = 0; i < amortiser->clock_count; i++) {
        amortiser->clocks[i].next = NO_ARRIVAL;
        amortiser->clocks[i].is_waiting = false;
    }
    for (size_t i = count; i-- > 0;) {
        arrivals[i].next = amortiser->clocks[arrivals[i].clock].next;
        amortiser->clocks[arrivals[i].clock].next = i;
    }
    uint32_t *waiting = allocate(amortiser->clock_count, sizeof *waiting);
    for (size_t i = 0; i < count && arrivals[i].time < known_until; i++)
        if (arrivals[i].gate && !settle(amortiser, arrivals[i].clock, waiting, known_until))
            break;
    free(waiting);
    amortiser->arrivals.count = 0;
    for (size_t i = 0; i < count; i++)
        if (arrivals[i].gate)
            arrivals[amortiser->arrivals.count++] = arrivals[i];
}
