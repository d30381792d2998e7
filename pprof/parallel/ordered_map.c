#include "pprof/parallel/ordered_map.h"

#include <stdlib.h>

#include "pprof/parallel/crew.h"
#include "pprof/parallel/team.h"

/* One in hand and one waiting, so that no thread idles while its result travels. */
#define ERRANDS_FOR_A_THREAD 2
#define MOST_BYTES_HELD ((size_t)32 << 20)

struct slot {
    struct errand errand;
    bool finished;
};

struct dispatch {
    const struct plan *plan;
    struct crew crew;
    struct teammate *members;
    size_t member_count;
    struct slot *slots; /* a block's is at its number, modulo the window */
    size_t window;
    size_t issued, merged, end;
    size_t away;       /* errands with other processes */
    size_t bytes_held; /* by results that wait for their turn */
};

static struct slot *slot_of(const struct dispatch *dispatch, size_t block)
{
    return &dispatch->slots[block % dispatch->window];
}

/* The member with the least to do for each thread, or the number of members if all are full. */
static size_t least_busy(const struct dispatch *dispatch)
{
    size_t best = dispatch->member_count;
    double lowest = ERRANDS_FOR_A_THREAD;
    for (size_t i = 0; i < dispatch->member_count && lowest > 0; i++) {
        const struct teammate *member = &dispatch->members[i];
        if ((double)member->busy < lowest * (double)member->threads) {
            lowest = (double)member->busy / (double)member->threads;
            best = i;
        }
    }
    return best;
}

static void assign(struct dispatch *dispatch, size_t member, struct errand *errand)
{
    dispatch->members[member].busy++;
    dispatch->away += member > 0;
    if (member > 0)
        team_send(member, errand);
    else
        crew_give(&dispatch->crew, errand);
}

static void issue(struct dispatch *dispatch)
{
    while (dispatch->issued < dispatch->end && dispatch->bytes_held < MOST_BYTES_HELD &&
           dispatch->issued - dispatch->merged < dispatch->window) {
        size_t member = least_busy(dispatch);
        if (member == dispatch->member_count)
            return;
        struct slot *slot = slot_of(dispatch, dispatch->issued);
        *slot = (struct slot){.errand = {.job = dispatch->plan->job, .block = dispatch->issued++}};
        dispatch->plan->describe(dispatch->plan->state, slot->errand.block, &slot->errand.task);
        assign(dispatch, member, &slot->errand);
    }
}

static void finish(struct dispatch *dispatch, size_t member, struct slot *slot)
{
    slot->finished = true;
    dispatch->members[member].done++;
    dispatch->bytes_held += slot->errand.result.size;
}

static bool take_from_others(struct dispatch *dispatch)
{
    size_t member;
    struct errand returned;
    if (dispatch->away == 0 || !team_receive(&member, &returned))
        return false;
    struct slot *slot = slot_of(dispatch, returned.block);
    dispatch->members[member].busy--;
    dispatch->away--;
    if (returned.accepted) {
        slot->errand.result = returned.result;
        finish(dispatch, member, slot);
    } else {
        errand_free(&returned);
        assign(dispatch, 0, &slot->errand);
    }
    return true;
}

static bool take_from_crew(struct dispatch *dispatch, long microseconds)
{
    const struct errand *errand = crew_take(&dispatch->crew, microseconds);
    if (errand) {
        dispatch->members[0].busy--;
        finish(dispatch, 0, slot_of(dispatch, errand->block));
    }
    return errand != NULL;
}

static void await_any(struct dispatch *dispatch)
{
    for (long pause = 0; !take_from_others(dispatch); pause = team_longer_pause(pause))
        if (take_from_crew(dispatch, dispatch->away ? pause : UNTIL_DONE))
            return;
}

static void merge_next(struct dispatch *dispatch, struct errand *errand)
{
    const struct plan *plan = dispatch->plan;
    if (errand->block < dispatch->end &&
        !plan->merge(plan->state, errand->block, buffer_cursor(&errand->result)))
        dispatch->end = errand->block;
    dispatch->bytes_held -= errand->result.size;
    dispatch->merged++;
    errand_free(errand);
}

void ordered_map(const struct plan *plan)
{
    struct dispatch dispatch = {.plan = plan, .end = plan->block_count, .window = 1};
    dispatch.members = team_members(&dispatch.member_count);
    dispatch.member_count = plan->stays_here ? 1 : dispatch.member_count;
    size_t threads = dispatch.members[0].threads;
    bool alone = plan->block_count == 1 || (threads == 1 && dispatch.member_count == 1);
    for (size_t i = 0; i < dispatch.member_count && !alone; i++)
        dispatch.window += (ERRANDS_FOR_A_THREAD + 1) * dispatch.members[i].threads;
    dispatch.slots = allocate(dispatch.window, sizeof *dispatch.slots);
    threads = threads < plan->block_count ? threads : plan->block_count;
    crew_start(&dispatch.crew, alone ? 0 : threads, plan->context);

    for (issue(&dispatch); dispatch.merged < dispatch.issued; issue(&dispatch)) {
        struct slot *slot = slot_of(&dispatch, dispatch.merged);
        if (slot->finished)
            merge_next(&dispatch, &slot->errand);
        else
            await_any(&dispatch);
    }
    crew_stop(&dispatch.crew);
    free(dispatch.slots);
}
