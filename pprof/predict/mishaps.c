#include "pprof/predict/mishaps.h"

#include <inttypes.h>

#include "pprof/util/units.h"

#define MOST_OPEN_CALLS_NAMED 4

static const struct {
    const char *one, *many, *direction, *outcome;
} wordings[MISHAP_COUNT] = {
    [MISHAP_NO_RECEIVE] = {"send is unmatched", "sends are unmatched", "to",
                           "one that has to wait for its receive keeps its measured time"},
    [MISHAP_NO_SEND] = {"receive is unmatched", "receives are unmatched", "from",
                        "such a call keeps its measured time"},
    [MISHAP_NO_MEMBER] = {"collective is unmatched on some ranks",
                          "collectives are unmatched on some ranks", NULL,
                          "only the ranks that are there wait for each other"},
    [MISHAP_CIRCLE] = {"receive deadlocks, since its send can only come after it",
                       "receives deadlock, since their sends can only come after them", "from",
                       "such a call keeps its measured time"},
    [MISHAP_DEADLOCK] = {"send would deadlock, waiting for a receive that can only come after it",
                         "sends would deadlock, waiting for receives that can only come after them",
                         "to", "such a message is taken to be buffered, whatever the eager limit"},
};

static const char *call_phrase(const struct preview *preview, uint32_t thread, uint32_t node,
                               struct pool *pool)
{
    const struct trace *trace = preview->trace;
    return pool_printf(
        pool, "%s on rank %" PRIu32,
        catalog_name(&trace->run->catalog, preview_name_of(preview, thread, node))->text,
        trace->threads.items[thread].rank);
}

static void explain_open_calls(const struct preview *preview, struct pool *pool,
                               struct messages *messages)
{
    size_t count = 0;
    const char *calls = "";
    for (uint32_t i = 0; i < preview->trace->threads.count; i++) {
        const struct thread_preview *thread = &preview->threads[i];
        if (thread->open_call != NO_INDEX && count++ < MOST_OPEN_CALLS_NAMED)
            calls = pool_printf(pool, "%s%s%s since %s", calls, count > 1 ? ", " : "",
                                call_phrase(preview, i, thread->open_call, pool),
                                readable_seconds((double)thread->open_since / 1e9).text);
    }
    if (count)
        messages_add(
            messages, SEVERITY_WARNING,
            "the trace ends inside %zu unmatched call%s (%s%s); the prediction covers only "
            "what came before",
            count, plural(count), calls, count > MOST_OPEN_CALLS_NAMED ? ", ..." : "");
}

void mishaps_explain(const struct mishaps *mishaps, const struct preview *preview,
                     struct messages *messages)
{
    struct pool pool = {0};
    bool is_window = preview->from > 0 || preview->to < preview->trace->end;
    explain_open_calls(preview, &pool, messages);
    for (enum mishap kind = 0; kind < MISHAP_COUNT; kind++) {
        const struct mishap_tally *tally = &mishaps->kinds[kind];
        if (!tally->count)
            continue;
        const char *peer = wordings[kind].direction
                               ? pool_printf(&pool, " %s rank %" PRId32 " with tag %" PRId32,
                                             wordings[kind].direction, tally->peer, tally->tag)
                               : "";
        bool may_be_cut = is_window && kind < MISHAP_CIRCLE;
        messages_add(messages, may_be_cut ? SEVERITY_NOTE : SEVERITY_WARNING,
                     "%s %s%s (%s%s%s, at %s); %s", readable_count(tally->count).text,
                     tally->count == 1 ? wordings[kind].one : wordings[kind].many,
                     may_be_cut ? " in the window" : "", tally->count > 1 ? "the first is " : "",
                     call_phrase(preview, tally->thread, tally->node, &pool), peer,
                     readable_seconds((double)tally->time / 1e9).text, wordings[kind].outcome);
    }
    pool_free(&pool);
}
