#include "pprof/predict/agenda.h"

void agenda_add(struct agenda *agenda, struct turn turn)
{
    struct turn *turns = LIST_RESERVE(agenda->turns, agenda->turns.count + 1);
    size_t at = agenda->turns.count++;
    for (; at && turn_precedes(turn, turns[(at - 1) / 2]); at = (at - 1) / 2)
        turns[at] = turns[(at - 1) / 2];
    turns[at] = turn;
}

struct turn agenda_exchange(struct agenda *agenda, struct turn turn)
{
    if (!agenda_has_turn_before(agenda, turn))
        return turn;
    struct turn *turns = agenda->turns.items, earliest = turns[0];
    size_t at = 0, count = agenda->turns.count;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && turn_precedes(turns[child + 1], turns[child]);
        if (!turn_precedes(turns[child], turn))
            break;
        turns[at] = turns[child];
    }
    turns[at] = turn;
    return earliest;
}

struct turn agenda_take(struct agenda *agenda)
{
    return agenda_exchange(agenda, agenda->turns.items[--agenda->turns.count]);
}
