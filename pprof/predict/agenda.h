/* Threads by the time of their next turn, earliest first. */
#ifndef PPROF_PREDICT_AGENDA_H
#define PPROF_PREDICT_AGENDA_H

#include <stdbool.h>
#include <stdint.h>

#include "pprof/util/memory.h"

struct turn {
    double time;
    uint32_t thread;
};

/* All zeros is empty; free() the items. */
struct agenda {
    LIST(struct turn) turns;
};

static inline bool turn_precedes(struct turn first, struct turn second)
{
    return first.time < second.time || (first.time == second.time && first.thread < second.thread);
}

static inline bool agenda_has_turn_before(const struct agenda *agenda, struct turn turn)
{
    return agenda->turns.count && turn_precedes(agenda->turns.items[0], turn);
}

void agenda_add(struct agenda *agenda, struct turn turn);

/* It must not be empty. */
struct turn agenda_take(struct agenda *agenda);

/* Adds the turn, and takes the earliest. */
struct turn agenda_exchange(struct agenda *agenda, struct turn turn);

#endif
