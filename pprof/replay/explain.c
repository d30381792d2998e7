/* Says what a replay could not join. */
#include <inttypes.h>

#include "pprof/replay/replay.h"
#include "pprof/util/units.h"

static const char *example(const struct replay *replay, const struct operation *first,
                           struct pool *pool)
{
    const struct trace_thread *thread = &replay->trace->threads.items[first->thread];
    const char *routine =
        catalog_name(&replay->trace->run->catalog, thread->nodes[first->node].name)->text;
    const char *peer =
        first->kind == EVENT_COLLECTIVE
            ? ""
            : pool_printf(pool, " %s rank %" PRId32 " with tag %" PRId32,
                          first->kind == EVENT_SEND ? "to" : "from", first->peer, first->tag);
    return pool_printf(pool, "%s on rank %" PRIu32 "%s, at %s", routine, thread->rank, peer,
                       readable_seconds((double)first->time / 1e9).text);
}

static const char *likely_reason(const struct trace *trace)
{
    bool is_whole = trace->processes.count == trace->run->size;
    for (size_t i = 0; i < trace->processes.count; i++)
        is_whole &= trace->processes.items[i].is_whole;
    return is_whole ? "" : "; the trace is filtered, cut short or lacks ranks";
}

void replay_explain(const struct replay *replay, struct messages *messages)
{
    static const struct {
        const char *one, *many, *fate;
        enum severity severity;
    } wordings[] = {
        [LOOSE_SEND] = {"send is", "sends are", "unmatched", SEVERITY_WARNING},
        [LOOSE_RECEIVE] = {"receive is", "receives are", "unmatched", SEVERITY_WARNING},
        [LOOSE_COLLECTIVE] = {"collective lacks", "collectives lack", "some ranks",
                              SEVERITY_WARNING},
        [LOOSE_CANCELLED_SEND] = {"send was", "sends were", "cancelled", SEVERITY_NOTE},
        [LOOSE_CANCELLED_RECEIVE] = {"receive was", "receives were", "cancelled", SEVERITY_NOTE},
        [LOOSE_OUTSIDE_JOB] = {"message has", "messages have", "an end in another job",
                               SEVERITY_NOTE},
        [LOOSE_BEYOND_READING] = {"operation has", "operations have",
                                  "an end far outside the window, where the trace was not read",
                                  SEVERITY_NOTE},
    };
    struct pool pool = {0};
    for (size_t kind = 0; kind < LOOSE_END_COUNT; kind++) {
        uint64_t count = replay->loose_ends.kinds[kind].count;
        const char *details = "";
        if (count && wordings[kind].severity == SEVERITY_WARNING)
            details = pool_printf(&pool, " (%s%s)%s", count > 1 ? "the first is " : "",
                                  example(replay, &replay->loose_ends.kinds[kind].first, &pool),
                                  likely_reason(replay->trace));
        if (count)
            messages_add(messages, wordings[kind].severity, "%s %s %s%s",
                         readable_count(count).text,
                         count == 1 ? wordings[kind].one : wordings[kind].many, wordings[kind].fate,
                         details);
    }
    if (replay->loose_ends.given_up)
        messages_add(messages, SEVERITY_WARNING,
                     "millions of messages were pending at once, so the oldest %s were taken to be "
                     "unmatched",
                     readable_count(replay->loose_ends.given_up).text);
    pool_free(&pool);
}
