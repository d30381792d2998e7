#include "pprof/replay/replay.h"

#include <stdlib.h>

#include "pprof/replay/handover.h"
#include "pprof/replay/job.h"
#include "pprof/replay/scanner.h"
#include "pprof/util/order.h"
#include "pprof/util/progress.h"

/* Each block starts each thread in the middle of a frame, so its length grows with their number. */
#define FEWEST_IN_A_BLOCK ((uint64_t)1 << 18)
#define EVENTS_FOR_A_THREAD 16384
#define SHORTER_FOR_RECORDS 4
#define MOST_IN_A_SHORT_BLOCK ((uint64_t)1 << 22)

/* Events that are read around a scope: always, and at most while something in it is pending. */
#define USUAL_MARGIN 100000
#define MARGIN_FOR_A_THREAD 64
#define WIDEST_MARGIN ((uint64_t)1 << 24)

#define MOST_REQUESTS ((size_t)1 << 21)
#define MOST_MESSAGES ((size_t)1 << 22)
#define MOST_MEMBERS ((size_t)1 << 20)
#define MEMBERS_FOR_A_THREAD 64

struct sweep {
    struct replay *replay;
    struct roster roster;
    struct matcher matcher;
    uint64_t block_events;
    LIST(struct block) blocks; /* of the current stretch */
    trace_time read_until;
    bool has_seen_enough;
};

static void scan(const struct roster *roster, struct cursor task, struct buffer *result)
{
    const struct inquiry *inquiry = inquiry_called(wire_take_text(&task));
    if (!inquiry)
        wire_take(&task, &inquiry, sizeof(void *));
    struct block block;
    struct scope scope = {0};
    WIRE_TAKE(&task, block);
    WIRE_TAKE(&task, scope.from);
    WIRE_TAKE(&task, scope.to);
    WIRE_TAKE(&task, scope.choice);
    wire_take_ranks(&task, &scope.ranks);

    struct matcher matcher;
    matcher_start(&matcher, roster, inquiry, &scope, true);
    scan_block(&matcher, &block);
    handover_put(&matcher, result);
    matcher_free(&matcher);
    rank_set_free(&scope.ranks);
}

const struct chore scan_chore = {"scan", scan};

static void describe_block(void *state, size_t block, struct buffer *task)
{
    const struct sweep *sweep = state;
    const struct replay *replay = sweep->replay;
    wire_put_text(task, replay->inquiry->name);
    /* An inquiry that is not in the table stays in this process. */
    if (!inquiry_called(replay->inquiry->name))
        buffer_append(task, &replay->inquiry, sizeof(void *));
    WIRE_PUT(task, sweep->blocks.items[block]);
    WIRE_PUT(task, replay->scope.from);
    WIRE_PUT(task, replay->scope.to);
    WIRE_PUT(task, replay->scope.choice);
    wire_put_ranks(task, &replay->scope.ranks);
}

static trace_time earlier(trace_time a, trace_time b)
{
    return a < b ? a : b;
}

/* The earliest entry among the operations that had not ended before `since`. A receive is left out,
 * since its message began with the send. */
static trace_time oldest_pending(const struct matcher *matcher, trace_time since)
{
    trace_time oldest = END_OF_TIME;
    size_t position = 0;
    for (const struct operation *end; (end = ledger_next(&matcher->channels, &position));)
        if (end->kind == EVENT_SEND && end->exit >= since)
            oldest = earlier(oldest, end->enter);
    position = 0;
    for (const struct operation *begun; (begun = ledger_next(&matcher->requests, &position));)
        if (!(begun->flags & OPERATION_PASSED_ON) && begun->kind != EVENT_POST)
            oldest = earlier(oldest, begun->enter);
    position = 0;
    for (const struct gathering *each; (each = ledger_next(&matcher->collectives, &position));)
        for (size_t i = 0; i < each->members.count; i++)
            if (each->members.items[i].exit >= since)
                oldest = earlier(oldest, each->members.items[i].enter);
    return oldest;
}

static int compare_times(const void *first, const void *second)
{
    return COMPARE(*(const trace_time *)first, *(const trace_time *)second);
}

/* The time before which about a quarter of the ledger's rows were entered. */
static trace_time oldest_quarter(const struct ledger *ledger, bool has_gatherings)
{
    trace_time *times = allocate(ledger->count, sizeof *times);
    size_t count = 0, position = 0;
    for (const void *row; (row = ledger_next(ledger, &position));)
        times[count++] = has_gatherings ? ((const struct gathering *)row)->members.items->enter
                                        : ((const struct operation *)row)->enter;
    qsort(times, count, sizeof *times, compare_times);
    trace_time time = times[count / 4] + 1;
    free(times);
    return time;
}

static void bound_memory(struct sweep *sweep)
{
    struct matcher *matcher = &sweep->matcher;
    struct unread unread = {.before = sweep->replay->read_from > 0};
    while (matcher->requests.count > MOST_REQUESTS)
        matcher_give_up_requests(matcher, oldest_quarter(&matcher->requests, false));
    size_t threads = sweep->replay->trace->threads.count;
    while (matcher->member_count > MOST_MEMBERS + MEMBERS_FOR_A_THREAD * threads)
        matcher_give_up_collectives(matcher, oldest_quarter(&matcher->collectives, true), unread);
    size_t pending = matcher->channels.count;
    while (matcher->channels.count > MOST_MESSAGES)
        matcher_give_up_messages(matcher, oldest_quarter(&matcher->channels, false), unread);
    matcher->loose_ends.given_up += pending - matcher->channels.count;
}

static void deliver(struct sweep *sweep, struct cursor records, trace_time read_until)
{
    struct replay *replay = sweep->replay;
    struct buffer *own = &sweep->matcher.harvest.records;
    if (own->failed)
        out_of_memory();
    if (replay->take) {
        replay->take(replay->state, records);
        replay->take(replay->state, buffer_cursor(own));
    }
    buffer_clear(own);
    if (replay->advance) {
        struct headway headway = {read_until,
                                  earlier(read_until, oldest_pending(&sweep->matcher, 0))};
        sweep->has_seen_enough = !replay->advance(replay->state, headway);
    }
}

static bool merge_block(void *state, size_t block, struct cursor result)
{
    struct sweep *sweep = state;
    struct cursor records = handover_take(&sweep->matcher, result);
    sweep->read_until = sweep->blocks.items[block].end;
    bound_memory(sweep);
    deliver(sweep, records, sweep->read_until);
    progress_show(block + 1, sweep->blocks.count, "parts of the trace");
    return !sweep->has_seen_enough;
}

/* The first time that has so many events before it, or else the one after the trace. */
static trace_time time_of_event(const struct trace *trace, uint64_t events)
{
    trace_time low = 0, high = trace->end + 1;
    while (low < high) {
        trace_time middle = low + (high - low) / 2;
        if (trace_events_before(trace, middle) < events)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static trace_time time_after(const struct trace *trace, trace_time time, uint64_t events)
{
    trace_time later = time_of_event(trace, trace_events_before(trace, time) + events);
    return later > time ? later : time + 1;
}

static void read_up_to(struct sweep *sweep, trace_time end)
{
    const struct replay *replay = sweep->replay;
    sweep->blocks.count = 0;
    for (trace_time start = sweep->read_until, stop; start < end; start = stop) {
        stop = earlier(time_after(replay->trace, start, sweep->block_events), end);
        LIST_APPEND(sweep->blocks, (struct block){start, stop, start == replay->read_from});
    }
    if (sweep->blocks.count)
        chore_run(&(struct chore_plan){
            .chore = &scan_chore,
            .roster = &sweep->roster,
            .is_shared = replay->is_shared && inquiry_called(replay->inquiry->name),
            .block_count = sweep->blocks.count,
            .state = sweep,
            .describe = describe_block,
            .merge = merge_block,
        });
}

/* The latest exit of a call that may have waited in the scope, for something not yet read. */
static trace_time horizon(const struct sweep *sweep)
{
    trace_time latest = 0;
    const struct calls *calls = &sweep->matcher.calls;
    for (const struct call *call = calls->all.items; call < calls->all.items + calls->all.count;
         call++)
        if (call->holders && call->enter < sweep->replay->scope.to && call->exit > latest)
            latest = call->exit;
    return latest;
}

static void read_beyond(struct sweep *sweep, uint64_t margin)
{
    const struct replay *replay = sweep->replay;
    while (!sweep->has_seen_enough && sweep->read_until <= replay->trace->end) {
        margin *= 2;
        trace_time needed = earlier(horizon(sweep), replay->trace->end);
        if (needed >= sweep->read_until)
            read_up_to(sweep, needed + 1);
        else if (2 * margin <= WIDEST_MARGIN &&
                 oldest_pending(&sweep->matcher, replay->scope.from) < replay->scope.to)
            read_up_to(sweep, time_after(replay->trace, sweep->read_until, margin));
        else
            return;
    }
}

uint64_t replay_batch_size(uint64_t usual)
{
    const char *wish = getenv("PPROF_BLOCK_EVENTS");
    long long wished = wish ? strtoll(wish, NULL, 10) : 0;
    return wished > 0 ? (uint64_t)wished : usual;
}

static uint64_t events_in_a_block(const struct replay *replay)
{
    uint64_t events = EVENTS_FOR_A_THREAD * replay->trace->threads.count;
    if (replay->inquiry->has_many_records)
        events = events / SHORTER_FOR_RECORDS < MOST_IN_A_SHORT_BLOCK ? events / SHORTER_FOR_RECORDS
                                                                      : MOST_IN_A_SHORT_BLOCK;
    return replay_batch_size(events > FEWEST_IN_A_BLOCK ? events : FEWEST_IN_A_BLOCK);
}

static void finish(struct sweep *sweep)
{
    struct replay *replay = sweep->replay;
    struct matcher *matcher = &sweep->matcher;
    struct unread unread = {replay->read_from > 0, sweep->read_until <= replay->trace->end};
    for (uint32_t thread = 0; thread < replay->trace->threads.count; thread++)
        matcher_probe(matcher, thread, NO_INDEX);
    matcher_give_up_requests(matcher, END_OF_TIME);
    matcher_give_up_messages(matcher, END_OF_TIME, unread);
    matcher_give_up_collectives(matcher, END_OF_TIME, unread);
    deliver(sweep, (struct cursor){0}, END_OF_TIME);
}

void replay_run(struct replay *replay)
{
    const struct trace *trace = replay->trace;
    struct sweep sweep = {
        .replay = replay, .roster = roster_of(trace), .block_events = events_in_a_block(replay)};
    matcher_start(&sweep.matcher, &sweep.roster, replay->inquiry, &replay->scope, false);

    uint64_t margin = USUAL_MARGIN + MARGIN_FOR_A_THREAD * trace->threads.count;
    uint64_t lead_in = replay->lead_in > margin ? replay->lead_in : margin;
    uint64_t before = trace_events_before(trace, replay->scope.from);
    if (before > lead_in)
        sweep.read_until = earlier(time_of_event(trace, before - lead_in) - 1, replay->scope.from);
    replay->read_from = sweep.read_until;
    read_up_to(&sweep, replay->scope.to > trace->end ? trace->end + 1
                                                     : time_after(trace, replay->scope.to, margin));
    read_beyond(&sweep, margin);
    if (!sweep.has_seen_enough)
        finish(&sweep);

    replay->loose_ends = sweep.matcher.loose_ends;
    replay->sums = sweep.matcher.harvest.sums;
    sweep.matcher.harvest.sums = (struct ledger){0};
    matcher_free(&sweep.matcher);
    roster_free(&sweep.roster);
    free(sweep.blocks.items);
}
