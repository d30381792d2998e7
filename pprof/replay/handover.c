#include "pprof/replay/handover.h"

#include <stdlib.h>

static void put_operations(const struct ledger *ledger, struct buffer *out)
{
    size_t position = 0;
    for (const struct operation *each; (each = ledger_next(ledger, &position));)
        WIRE_PUT(out, *each);
}

void handover_put(const struct matcher *matcher, struct buffer *out)
{
    const struct harvest *harvest = &matcher->harvest;
    WIRE_PUT(out, matcher->loose_ends);
    encode_uint(out, harvest->sums.count);
    size_t position = 0;
    for (const void *sum; (sum = ledger_next(&harvest->sums, &position));) {
        WIRE_PUT(out, *ledger_key_of(sum));
        buffer_append(out, sum, harvest->sums.value_size);
    }

    encode_uint(out, matcher->files.count);
    for (size_t i = 0; i < matcher->files.count; i++)
        wire_put_key(out, &matcher->files, i);
    encode_uint(out, matcher->calls.all.count);
    for (size_t i = 0; i < matcher->calls.all.count; i++) {
        const struct call *call = &matcher->calls.all.items[i];
        encode_uint(out, call->holders > 0);
        if (call->holders)
            WIRE_PUT(out, *call);
    }

    encode_uint(out, matcher->channels.count + matcher->member_count);
    put_operations(&matcher->channels, out);
    position = 0;
    for (const struct gathering *each; (each = ledger_next(&matcher->collectives, &position));)
        buffer_append(out, each->members.items, each->members.count * sizeof(struct operation));
    encode_uint(out, matcher->orphans.count);
    buffer_append(out, matcher->orphans.items, matcher->orphans.count * sizeof(struct operation));
    encode_uint(out, matcher->requests.count);
    put_operations(&matcher->requests, out);
    buffer_append(out, matcher->probes, harvest->trace->threads.count * sizeof *matcher->probes);

    buffer_append(out, harvest->records.bytes, harvest->records.size);
    out->failed |= harvest->records.failed;
}

/* The numbers that the block's files and calls have here. */
struct arrival {
    struct matcher *matcher;
    struct cursor in;
    uint32_t *files, *calls;
};

static uint32_t renumbered_call(const struct arrival *arrival, uint32_t call)
{
    return call < PROBE_UNKNOWN ? arrival->calls[call] : call;
}

static struct operation take_operation(struct arrival *arrival)
{
    struct operation operation;
    WIRE_TAKE(&arrival->in, operation);
    operation.call = renumbered_call(arrival, operation.call);
    operation.probe = renumbered_call(arrival, operation.probe);
    if (operation.kind == EVENT_FILE)
        operation.file = arrival->files[operation.file];
    return operation;
}

static void take_sums(struct matcher *matcher, struct cursor *in)
{
    struct ledger *sums = &matcher->harvest.sums;
    void *added = allocate(1, sums->value_size);
    for (size_t left = decode_uint(in); left > 0; left--) {
        struct ledger_key key;
        WIRE_TAKE(in, key);
        wire_take(in, added, sums->value_size);
        matcher->inquiry->add_sums(ledger_get(sums, &key), added);
    }
    free(added);
}

static void take_numbers(struct arrival *arrival)
{
    size_t count = decode_uint(&arrival->in);
    arrival->files = allocate(count, sizeof *arrival->files);
    for (size_t i = 0; i < count; i++)
        arrival->files[i] = wire_take_key(&arrival->in, &arrival->matcher->files);
    count = decode_uint(&arrival->in);
    arrival->calls = allocate(count, sizeof *arrival->calls);
    for (size_t i = 0; i < count; i++) {
        if (decode_uint(&arrival->in)) {
            struct call call;
            WIRE_TAKE(&arrival->in, call);
            arrival->calls[i] = calls_add(&arrival->matcher->calls, &call);
        }
    }
}

/* Completions look among the earlier requests first, since another tool may reuse their numbers.
 * They look again among the block's, which another thread of the process may have begun. */
static void take_requests(struct arrival *arrival)
{
    struct matcher *matcher = arrival->matcher;
    for (size_t left = decode_uint(&arrival->in); left > 0; left--) {
        struct operation orphan = take_operation(arrival);
        if (orphan.flags & OPERATION_MAY_BE_PROBED)
            matcher_take_probe(matcher, &orphan);
        if (orphan.flags & OPERATION_BEGUN)
            matcher_join(matcher, &orphan);
        else if (!matcher_complete(matcher, &orphan))
            LIST_APPEND(matcher->orphans, orphan);
    }
    for (size_t left = decode_uint(&arrival->in); left > 0; left--) {
        struct operation begun = take_operation(arrival);
        matcher_begin(matcher, &begun);
    }
    for (size_t i = 0; i < matcher->orphans.count; i++)
        if (!matcher_complete(matcher, &matcher->orphans.items[i]))
            matcher_join(matcher, &matcher->orphans.items[i]);
    matcher->orphans.count = 0;
}

struct cursor handover_take(struct matcher *matcher, struct cursor in)
{
    struct loose_ends loose_ends;
    WIRE_TAKE(&in, loose_ends);
    loose_ends_add(&matcher->loose_ends, &loose_ends);
    take_sums(matcher, &in);

    struct arrival arrival = {.matcher = matcher, .in = in};
    take_numbers(&arrival);
    for (size_t left = decode_uint(&arrival.in); left > 0; left--) {
        struct operation operation = take_operation(&arrival);
        matcher_join(matcher, &operation);
    }
    take_requests(&arrival);
    for (uint32_t thread = 0; thread < matcher->harvest.trace->threads.count; thread++) {
        uint32_t probe;
        WIRE_TAKE(&arrival.in, probe);
        if (probe != PROBE_UNKNOWN)
            matcher_probe(matcher, thread, renumbered_call(&arrival, probe));
    }
    free(arrival.files);
    free(arrival.calls);
    return arrival.in;
}
