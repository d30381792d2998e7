/* What a timer costs here and now, so that reports can say when it matters. */
#include "api/prof.h"
#include "lib/core/features.h"
#include "lib/core/root.h"
#include "lib/core/timebase.h"
#include "lib/core/timers.h"
#include "lib/core/tracing.h"
#include "lib/core/tree.h"
#include "lib/format/format.h"

#define BATCHES 7
#define PAIRS_IN_BATCH 50

static uint64_t median_batch(const char *name)
{
    uint64_t sorted[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        uint64_t before = timebase_wall_now();
        for (int pair = 0; pair < PAIRS_IN_BATCH; pair++) {
            prof_start(name, NULL);
            prof_stop(name, NULL);
        }
        uint64_t ticks = timebase_wall_now() - before;
        int at = batch;
        for (; at > 0 && sorted[at - 1] > ticks; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = ticks;
    }
    return sorted[BATCHES / 2];
}

void timers_measure_cost(struct thread *thread)
{
    static const char name[] = "timer cost";
    static const struct name plain = {.group = GROUP_USER};
    if (LOAD(thread->detour) & ~(unsigned)(DETOUR_FEATURES | ANY_TRACE_DETOUR))
        return;
    /* A parent and child that the thread can find, but that are not in its list of nodes. */
    struct node *parent = arena_allocate(&thread->arena, 2 * sizeof *parent);
    if (!parent)
        return;
    struct node *timer = parent + 1;
    *timer = (struct node){.key = name,
                           .parent = parent,
                           .next_guess = timer,
                           .text = name,
                           .tracing = NODE_UNTRACED,
                           .name = &plain};
    if (!lookup_add(&thread->by_content, &thread->arena, child_hash(parent, hash_text(name)),
                    timer))
        return;

    /* So that a switch of the trace in the meantime finds the thread where it really is. */
    *parent = (struct node){.parent = LOAD(thread->current), .tracing = NODE_UNTRACED, .text = ""};
    features_step(thread);
    trace_catch_up(thread);
    struct node *current = LOAD(thread->current), **guess = thread->guess;
    /* What the counters see of this belongs to no node of the tree. */
    int64_t totals[MOST_MEASURED_COUNTERS];
    size_t totals_size = thread->counter_count * sizeof *totals;
    if (totals_size)
        memcpy(totals, thread->counter_totals, totals_size);
    STORE(thread->current, parent);
    thread->guess = &timer->next_guess;
    database()->clock.timer_cost = median_batch(name) * 1000 / PAIRS_IN_BATCH;
    features_step(thread);
    if (totals_size)
        memcpy(thread->counter_totals, totals, totals_size);
    STORE(thread->current, current);
    thread->guess = guess;
}

uint64_t timers_cost_milliticks(void)
{
    return database()->clock.timer_cost;
}
