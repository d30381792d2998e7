#include "pprof/replay/messages.h"

#include "pprof/replay/job.h"
#include "pprof/util/order.h"

bool message_is_in_scope(const struct harvest *harvest, const struct message *message)
{
    const struct scope *scope = harvest->scope;
    return scope_has_time(scope, message->sent) &&
           (scope_has_rank(scope, harvest->trace->threads.items[message->sender].rank) ||
            scope_has_rank(scope, (uint32_t)message->destination));
}

static void record_message(struct harvest *harvest, const struct message *message)
{
    if ((message->fate == MESSAGE_ARRIVED || message->fate == MESSAGE_UNDER_WAY) &&
        message_is_in_scope(harvest, message))
        WIRE_PUT(&harvest->records, *message);
}

const struct inquiry messages_inquiry = {
    .name = "messages", .message = record_message, .has_many_records = true};

int compare_messages(const void *first, const void *second)
{
    const struct message *a = first, *b = second;
    int order = COMPARE(two_halves(a->sender, (uint32_t)a->destination),
                        two_halves(b->sender, (uint32_t)b->destination));
    if (!order)
        order = COMPARE(two_halves((uint32_t)a->tag, a->communicator),
                        two_halves((uint32_t)b->tag, b->communicator));
    return order ? order : COMPARE(a->ordinal, b->ordinal);
}

struct stream {
    struct in_order queue;
    void (*take)(void *state, const struct message *message);
    void *state;
};

static void pass_on(void *state, const void *record)
{
    const struct stream *stream = state;
    const struct message *message = record;
    if (message->fate == MESSAGE_ARRIVED)
        stream->take(stream->state, message);
}

void messages_stream(const struct trace *trace, trace_time from, trace_time to,
                     void (*take)(void *state, const struct message *message), void *state,
                     struct messages *messages)
{
    struct stream stream = {
        {sizeof(struct message), compare_messages, &stream, .pass_on = pass_on}, take, state};
    struct replay replay = {.trace = trace,
                            .inquiry = &messages_inquiry,
                            .scope = {.from = from, .to = to < END_OF_TIME ? to + 1 : to}};
    in_order_replay(&stream.queue, &replay);
    replay_explain(&replay, messages);
}
