#include "pprof/replay/calls.h"

#include <stdlib.h>

#include "pprof/util/order.h"

uint32_t calls_add(struct calls *calls, const struct call *call)
{
    if (!calls->first_free) {
        LIST_APPEND(calls->all, *call);
        return (uint32_t)calls->all.count - 1;
    }
    uint32_t index = calls->first_free - 1;
    calls->first_free = calls->all.items[index].next_free;
    calls->all.items[index] = *call;
    return index;
}

/* Returns the time up to which the call is accounted for. */
static trace_time report(struct calls *calls, const struct call *call, trace_time from,
                         const struct latecomer *latecomer)
{
    trace_time until = latecomer->time < call->exit ? latecomer->time : call->exit;
    if (until <= from)
        return from;
    calls->inquiry->wait(calls->harvest,
                         &(struct wait){from, until, call->thread, call->node, latecomer->thread,
                                        (uint16_t)latecomer->pattern, until == latecomer->time});
    return until;
}

void calls_release(struct calls *calls, uint32_t index)
{
    if (index == NO_INDEX || --calls->all.items[index].holders > 0)
        return;
    struct call *call = &calls->all.items[index];
    report(calls, call, report(calls, call, call->enter, &call->giver), &call->taker);
    call->next_free = calls->first_free;
    calls->first_free = index + 1;
}

void calls_blame(struct calls *calls, uint32_t index, enum pattern pattern, trace_time time,
                 uint32_t thread)
{
    if (index == NO_INDEX)
        return;
    struct call *call = &calls->all.items[index];
    struct latecomer *latest = pattern == PATTERN_LATE_RECEIVER ? &call->taker : &call->giver;
    if (time > latest->time ||
        (time == latest->time &&
         two_halves(pattern, thread) < two_halves(latest->pattern, latest->thread)))
        *latest = (struct latecomer){time, thread, pattern};
}

static bool lasted_until(const struct calls *calls, uint32_t index, trace_time time)
{
    return index != NO_INDEX && calls->all.items[index].exit >= time;
}

void calls_blame_message(struct calls *calls, const struct operation *send,
                         const struct operation *receive)
{
    calls_blame(calls, receive->call, PATTERN_LATE_SENDER, send->enter, send->thread);
    /* A probe that returned before the send must have found some other message. */
    if (lasted_until(calls, receive->probe, send->enter))
        calls_blame(calls, receive->probe, PATTERN_LATE_SENDER, send->enter, send->thread);
    /* A send that returned before the receive began did not need it. */
    if ((receive->flags & OPERATION_BEGUN) && lasted_until(calls, send->call, receive->enter))
        calls_blame(calls, send->call, PATTERN_LATE_RECEIVER, receive->enter, receive->poster);
}

static int compare_entries(const void *first, const void *second)
{
    const struct operation *a = first, *b = second;
    return a->enter != b->enter ? COMPARE(a->enter, b->enter) : COMPARE(b->thread, a->thread);
}

/* A trace does not tell the order of ranks in a communicator, but no member of a scan can have
 * waited for one that came after it had left. */
static void blame_scan(struct calls *calls, struct operation *members, size_t count)
{
    qsort(members, count, sizeof *members, compare_entries);
    for (size_t i = 0; i < count; i++) {
        size_t low = i, high = count;
        while (high - low > 1) {
            size_t middle = low + (high - low) / 2;
            *(members[middle].enter <= members[i].exit ? &low : &high) = middle;
        }
        calls_blame(calls, members[i].call, PATTERN_N_TO_N, members[low].enter,
                    members[low].thread);
    }
}

static bool is_root(const struct calls *calls, const struct operation *member)
{
    return member->peer == (int64_t)calls->harvest->trace->threads.items[member->thread].rank;
}

void calls_blame_collective(struct calls *calls, struct operation *members, size_t count)
{
    enum collective_shape shape = members->variety;
    if (shape == SHAPE_NEIGHBOURS)
        return;
    if (shape == SHAPE_SCAN) {
        blame_scan(calls, members, count);
        return;
    }
    bool rooted = shape == SHAPE_ONE_TO_ALL || shape == SHAPE_ALL_TO_ONE;
    const struct operation *latest = NULL, *root = NULL;
    for (const struct operation *member = members; member < members + count; member++) {
        /* The rest of the root's group takes no part in an intercommunicator's operation. */
        if (rooted && member->peer < 0)
            continue;
        if (rooted && is_root(calls, member))
            root = member;
        else if (!latest || compare_entries(member, latest) > 0)
            latest = member;
    }
    if (!latest || (rooted && !root))
        return;
    if (shape == SHAPE_ALL_TO_ONE) {
        calls_blame(calls, root->call, PATTERN_EARLY_ROOT, latest->enter, latest->thread);
        return;
    }
    const struct operation *cause = rooted ? root : latest;
    enum pattern pattern = rooted                   ? PATTERN_LATE_ROOT
                           : shape == SHAPE_BARRIER ? PATTERN_BARRIER
                                                    : PATTERN_N_TO_N;
    for (size_t i = 0; i < count; i++)
        if (!rooted || members[i].peer >= 0)
            calls_blame(calls, members[i].call, pattern, cause->enter, cause->thread);
}
