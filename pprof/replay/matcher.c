#include "pprof/replay/matcher.h"

#include <stdlib.h>

void matcher_start(struct matcher *matcher, const struct roster *roster,
                   const struct inquiry *inquiry, const struct scope *scope, bool follows)
{
    size_t threads = roster->trace->threads.count;
    *matcher = (struct matcher){
        .roster = roster,
        .inquiry = inquiry,
        .harvest = {roster->trace, roster, scope, .sums.value_size = inquiry->sum_size},
        .calls = {.inquiry = inquiry, .harvest = &matcher->harvest},
        .requests.value_size = sizeof(struct operation),
        .channels.value_size = sizeof(struct operation),
        .collectives.value_size = sizeof(struct gathering),
        .probes = allocate(threads, sizeof *matcher->probes),
    };
    for (size_t i = 0; i < threads; i++)
        matcher->probes[i] = follows && inquiry->wait ? PROBE_UNKNOWN : NO_INDEX;
}

void matcher_free(struct matcher *matcher)
{
    size_t position = 0;
    for (struct gathering *each; (each = ledger_next(&matcher->collectives, &position));)
        free(each->members.items);
    ledger_clear(&matcher->collectives);
    ledger_clear(&matcher->channels);
    ledger_clear(&matcher->requests);
    ledger_clear(&matcher->harvest.sums);
    buffer_free(&matcher->harvest.records);
    map_clear(&matcher->files);
    free(matcher->calls.all.items);
    free(matcher->orphans.items);
    free(matcher->probes);
}

static uint32_t rank_of(const struct matcher *matcher, const struct operation *operation)
{
    return matcher->roster->trace->threads.items[operation->thread].rank;
}

static void count_loose(struct loose_ends *ends, enum loose_end kind, uint64_t count,
                        const struct operation *example)
{
    struct operation *first = &ends->kinds[kind].first;
    if (count && (!ends->kinds[kind].count || example->time < first->time ||
                  (example->time == first->time && example->thread < first->thread)))
        *first = *example;
    ends->kinds[kind].count += count;
}

void loose_ends_add(struct loose_ends *sum, const struct loose_ends *added)
{
    for (enum loose_end kind = 0; kind < LOOSE_END_COUNT; kind++)
        count_loose(sum, kind, added->kinds[kind].count, &added->kinds[kind].first);
    sum->given_up += added->given_up;
}

static void note_loose(struct matcher *matcher, enum loose_end kind,
                       const struct operation *operation)
{
    const struct scope *scope = matcher->harvest.scope;
    if (scope_has_time(scope, operation->time) &&
        (scope_has_rank(scope, rank_of(matcher, operation)) ||
         scope_has_rank(scope, (uint32_t)operation->peer)))
        count_loose(&matcher->loose_ends, kind, 1, operation);
}

static void release(struct matcher *matcher, const struct operation *operation)
{
    calls_release(&matcher->calls, operation->call);
    calls_release(&matcher->calls, operation->probe);
}

static bool wants_messages(const struct inquiry *inquiry)
{
    return inquiry->message || inquiry->wait;
}

static struct ledger_key channel_key(const struct matcher *matcher, const struct operation *end)
{
    uint32_t own = rank_of(matcher, end), peer = (uint32_t)end->peer;
    return (struct ledger_key){end->kind == EVENT_SEND ? two_halves(own, peer)
                                                       : two_halves(peer, own),
                               two_halves((uint32_t)end->tag, end->communicator), end->ordinal};
}

static struct message message_of(const struct operation *send, enum message_fate fate)
{
    return (struct message){.sent = send->time,
                            .bytes = send->bytes,
                            .ordinal = send->ordinal,
                            .sender = send->thread,
                            .receiver = NO_INDEX,
                            .destination = send->peer,
                            .tag = send->tag,
                            .communicator = send->communicator,
                            .fate = fate};
}

static void pair(struct matcher *matcher, const struct operation *send,
                 const struct operation *receive)
{
    if (matcher->inquiry->message) {
        struct message message = message_of(send, MESSAGE_ARRIVED);
        message.received = receive->time;
        message.posted = receive->enter;
        message.receiver = receive->thread;
        matcher->inquiry->message(&matcher->harvest, &message);
    }
    if (matcher->inquiry->wait) {
        calls_blame_message(&matcher->calls, send, receive);
        release(matcher, send);
        release(matcher, receive);
    }
}

static void abandon_end(struct matcher *matcher, const struct operation *end, struct unread unread)
{
    bool is_send = end->kind == EVENT_SEND;
    if (is_send && matcher->inquiry->message) {
        struct message message =
            message_of(end, unread.after ? MESSAGE_UNDER_WAY : MESSAGE_UNMATCHED);
        matcher->inquiry->message(&matcher->harvest, &message);
    }
    if (is_send ? unread.after : unread.before)
        note_loose(matcher, LOOSE_BEYOND_READING, end);
    else
        note_loose(matcher, is_send ? LOOSE_SEND : LOOSE_RECEIVE, end);
    release(matcher, end);
}

static bool peer_is_traced(const struct matcher *matcher, const struct operation *end)
{
    return end->peer >= 0 && rank_set_has(&matcher->roster->traced, (uint32_t)end->peer);
}

static void join_message(struct matcher *matcher, const struct operation *end)
{
    if (!peer_is_traced(matcher, end)) {
        enum loose_end kind = end->kind == EVENT_SEND ? LOOSE_SEND : LOOSE_RECEIVE;
        note_loose(matcher, end->peer < 0 ? LOOSE_OUTSIDE_JOB : kind, end);
        release(matcher, end);
        return;
    }
    bool added;
    struct ledger_key key = channel_key(matcher, end);
    struct operation *other = ledger_enter(&matcher->channels, &key, &added);
    if (!added && other->kind != end->kind) {
        ledger_remove(&matcher->channels, other);
        pair(matcher, end->kind == EVENT_SEND ? end : other, end->kind == EVENT_SEND ? other : end);
        return;
    }
    if (!added)
        abandon_end(matcher, other, (struct unread){0});
    *other = *end;
}

static void settle_collective(struct matcher *matcher, struct operation *members, size_t count)
{
    if (matcher->inquiry->collective)
        matcher->inquiry->collective(&matcher->harvest, &(struct collective){members, count});
    if (matcher->inquiry->wait) {
        calls_blame_collective(&matcher->calls, members, count);
        for (size_t i = 0; i < count; i++)
            release(matcher, &members[i]);
    }
}

static void settle_gathering(struct matcher *matcher, struct gathering *gathering)
{
    settle_collective(matcher, gathering->members.items, gathering->members.count);
    matcher->member_count -= gathering->members.count;
    free(gathering->members.items);
    ledger_remove(&matcher->collectives, gathering);
}

static void join_collective(struct matcher *matcher, struct operation *member)
{
    const struct roster *roster = matcher->roster;
    const struct communicator *communicator =
        member->communicator < roster->trace->communicators.count
            ? &roster->trace->communicators.items[member->communicator]
            : NULL;
    uint64_t size = communicator ? communicator->size + communicator->remote_size : 0;
    if (size <= 1) {
        if (!communicator)
            note_loose(matcher, LOOSE_COLLECTIVE, member);
        settle_collective(matcher, member, 1);
        return;
    }
    struct gathering *gathering = ledger_get(
        &matcher->collectives, &(struct ledger_key){member->communicator, 0, member->ordinal});
    LIST_APPEND(gathering->members, *member);
    matcher->member_count++;
    if (gathering->members.count < size && gathering->members.count < roster->traced_count)
        return;
    if (gathering->members.count < size)
        note_loose(matcher, LOOSE_COLLECTIVE, member);
    settle_gathering(matcher, gathering);
}

static bool is_wanted(const struct inquiry *inquiry, enum event_kind kind)
{
    if (kind == EVENT_COLLECTIVE)
        return inquiry->collective || inquiry->wait;
    if (kind == EVENT_FILE)
        return inquiry->transfer;
    return kind != EVENT_ONE_SIDED && wants_messages(inquiry);
}

void matcher_join(struct matcher *matcher, struct operation *operation)
{
    bool is_end = operation->kind == EVENT_SEND || operation->kind == EVENT_RECEIVE;
    if ((operation->flags & OPERATION_PASSED_ON) || !is_wanted(matcher->inquiry, operation->kind)) {
        release(matcher, operation);
    } else if (is_end) {
        join_message(matcher, operation);
    } else if (operation->kind == EVENT_COLLECTIVE) {
        join_collective(matcher, operation);
    } else {
        if (operation->kind == EVENT_FILE)
            matcher->inquiry->transfer(&matcher->harvest, operation,
                                       map_key(&matcher->files, operation->file));
        release(matcher, operation);
    }
}

static struct ledger_key request_key(const struct matcher *matcher,
                                     const struct operation *operation)
{
    return (struct ledger_key){rank_of(matcher, operation), 0, operation->request};
}

void matcher_begin(struct matcher *matcher, const struct operation *operation)
{
    bool added;
    struct ledger_key key = request_key(matcher, operation);
    struct operation *begun = ledger_enter(&matcher->requests, &key, &added);
    if (!added)
        matcher_join(matcher, begun);
    *begun = *operation;
}

static void cancel(struct matcher *matcher, const struct operation *begun, trace_time time)
{
    if (begun->kind == EVENT_POST && wants_messages(matcher->inquiry))
        note_loose(matcher, LOOSE_CANCELLED_RECEIVE, begun);
    if (begun->kind == EVENT_SEND && wants_messages(matcher->inquiry)) {
        note_loose(matcher, LOOSE_CANCELLED_SEND, begun);
        struct ledger_key key = channel_key(matcher, begun);
        struct operation *pending = ledger_find(&matcher->channels, &key);
        if (pending && pending->kind == EVENT_SEND && pending->request == begun->request) {
            ledger_remove(&matcher->channels, pending);
            struct message message = message_of(begun, MESSAGE_CANCELLED);
            message.received = time;
            matcher->inquiry->message(&matcher->harvest, &message);
        }
    }
    release(matcher, begun);
}

bool matcher_complete(struct matcher *matcher, struct operation *completion)
{
    struct ledger_key key = request_key(matcher, completion);
    struct operation *begun = ledger_find(&matcher->requests, &key);
    if (!begun || begun->enter > completion->exit)
        return false;
    ledger_remove(&matcher->requests, begun);
    if (completion->kind == EVENT_RECEIVE) {
        completion->enter = begun->enter;
        completion->poster = begun->poster;
        completion->flags |= OPERATION_BEGUN;
        if (begun->probe != NO_INDEX) {
            calls_release(&matcher->calls, completion->probe);
            completion->probe = begun->probe;
        }
        /* A combined send and receive may have had just the one request. */
        if (begun->kind != EVENT_POST)
            matcher_join(matcher, begun);
        matcher_join(matcher, completion);
        return true;
    }
    begun->exit = completion->exit;
    begun->call = completion->call;
    begun->flags |= OPERATION_ENDED;
    if (completion->flags & OPERATION_CANCELLED)
        cancel(matcher, begun, completion->time);
    else
        matcher_join(matcher, begun);
    return true;
}

void matcher_probe(struct matcher *matcher, uint32_t thread, uint32_t call)
{
    if (matcher->probes[thread] != PROBE_UNKNOWN)
        calls_release(&matcher->calls, matcher->probes[thread]);
    matcher->probes[thread] = call;
}

void matcher_take_probe(struct matcher *matcher, struct operation *receive)
{
    uint32_t probe = matcher->probes[receive->thread];
    matcher->probes[receive->thread] = NO_INDEX;
    if (probe == PROBE_UNKNOWN)
        receive->flags |= OPERATION_MAY_BE_PROBED;
    else
        receive->probe = probe;
}

void matcher_add(struct matcher *matcher, struct operation *operation)
{
    const struct inquiry *inquiry = matcher->inquiry;
    if (operation->kind == EVENT_RECEIVE)
        matcher_take_probe(matcher, operation);
    if (operation->kind == EVENT_SEND && inquiry->departure && peer_is_traced(matcher, operation))
        inquiry->departure(&matcher->harvest, operation);

    if (operation->flags & OPERATION_MAY_BE_PROBED) {
        LIST_APPEND(matcher->orphans, *operation);
    } else if (!(operation->flags & OPERATION_BEGUN)) {
        if (!matcher_complete(matcher, operation))
            LIST_APPEND(matcher->orphans, *operation);
    } else if (operation->flags & OPERATION_ENDED) {
        matcher_join(matcher, operation);
    } else {
        /* Only waits depend on when a send completes, which may be never. */
        if (operation->kind == EVENT_SEND && !inquiry->wait) {
            matcher_join(matcher, operation);
            operation->flags |= OPERATION_PASSED_ON;
        }
        if (!is_wanted(inquiry, operation->kind))
            operation->flags |= OPERATION_PASSED_ON;
        matcher_begin(matcher, operation);
    }
}

void matcher_give_up_requests(struct matcher *matcher, trace_time time)
{
    size_t position = 0;
    for (struct operation *begun; (begun = ledger_next(&matcher->requests, &position));) {
        if (begun->enter < time) {
            ledger_remove(&matcher->requests, begun);
            matcher_join(matcher, begun);
        }
    }
}

void matcher_give_up_messages(struct matcher *matcher, trace_time time, struct unread unread)
{
    size_t position = 0;
    for (struct operation *end; (end = ledger_next(&matcher->channels, &position));) {
        if (end->enter < time) {
            ledger_remove(&matcher->channels, end);
            abandon_end(matcher, end, unread);
        }
    }
}

void matcher_give_up_collectives(struct matcher *matcher, trace_time time, struct unread unread)
{
    size_t position = 0;
    for (struct gathering *each; (each = ledger_next(&matcher->collectives, &position));) {
        if (each->members.items->enter < time) {
            note_loose(matcher,
                       unread.before || unread.after ? LOOSE_BEYOND_READING : LOOSE_COLLECTIVE,
                       each->members.items);
            settle_gathering(matcher, each);
        }
    }
}
