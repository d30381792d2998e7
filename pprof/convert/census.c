#include "pprof/convert/census.h"

#include <stdlib.h>

struct channel_key {
    int32_t sender, receiver, tag;
    uint32_t communicator;
};

/* Sets of ranks hold the ordinals, less the first that was seen: they too come in long runs. */
struct channel {
    uint64_t origin, first_message;
    struct rank_set sent, received;
    bool is_known;
};

#define HALF_RANGE (UINT64_C(1) << 31)

struct counting {
    struct census *census;
    uint32_t rank;
};

static struct channel_key key_of(uint32_t rank, const struct event *event)
{
    bool sends = event->kind == EVENT_SEND;
    return (struct channel_key){sends ? (int32_t)rank : event->message.peer,
                                sends ? event->message.peer : (int32_t)rank, event->message.tag,
                                event->message.communicator};
}

static void add_member(struct rank_set *members, int64_t rank)
{
    if (rank >= 0 && !rank_set_has(members, (uint32_t)rank))
        rank_set_add(members, (uint32_t)rank, (uint32_t)rank);
}

static void count_event(void *state, const struct event *event)
{
    struct counting *counting = state;
    struct census *census = counting->census;
    if (!(fields_of(event) & FIELD(COMMUNICATOR)))
        return;
    uint64_t communicator = (uint64_t)field_get(event, FIELD_COMMUNICATOR);
    if (communicator < census->communicator_count) {
        add_member(&census->members[communicator], counting->rank);
        add_member(&census->members[communicator], field_get(event, FIELD_PEER));
    }
    if (event->kind == EVENT_COLLECTIVE)
        return;
    struct channel_key key = key_of(counting->rank, event);
    struct channel *channel = map_get(&census->channels, &key, sizeof key);
    if (!channel->is_known)
        *channel =
            (struct channel){.origin = event->message.ordinal - HALF_RANGE, .is_known = true};
    uint64_t ordinal = event->message.ordinal - channel->origin;
    if (ordinal <= UINT32_MAX)
        add_member(event->kind == EVENT_SEND ? &channel->sent : &channel->received,
                   (int64_t)ordinal);
}

/* A profile lists the communicators that its rank used, also outside the excerpt. */
static void add_members_from_profiles(struct census *census, struct excerpt *excerpt)
{
    struct run *run = &excerpt->study->run;
    struct map identities = {.value_size = sizeof(size_t)};
    for (size_t i = 0; i < census->communicator_count; i++) {
        const struct communicator *communicator = &excerpt->trace.communicators.items[i];
        *(size_t *)map_get(&identities, &communicator->identity, sizeof communicator->identity) = i;
        if (communicator->size == run->size)
            rank_set_add(&census->members[i], 0, run->size - 1);
    }
    for (size_t i = 0; i < run->members.count; i++) {
        const struct profile *profile = run_read(run, &run->members.items[i]);
        for (size_t row = 0; profile && row < profile->communicators.count; row++) {
            const uint64_t *identity = &profile->communicators.items[row].identity;
            uint32_t index = map_find(&identities, identity, sizeof *identity);
            if (index != NO_INDEX)
                add_member(&census->members[*(size_t *)map_value(&identities, index)],
                           profile->rank);
        }
    }
    map_clear(&identities);
}

struct census census_take(struct excerpt *excerpt)
{
    size_t count = excerpt->trace.communicators.count;
    struct census census = {.channels.value_size = sizeof(struct channel),
                            .members = allocate(count + 1, sizeof *census.members),
                            .communicator_count = count};
    add_members_from_profiles(&census, excerpt);
    for (size_t i = 0; i < excerpt->threads.count; i++)
        excerpt_play(excerpt, i, true, count_event,
                     &(struct counting){&census, excerpt_thread(excerpt, i)->rank});
    uint64_t next_message = 1;
    for (size_t i = 0; i < census.channels.count; i++) {
        struct channel *channel = map_value(&census.channels, i);
        const struct rank_range *sent = channel->sent.ranges.items;
        channel->first_message = next_message;
        if (sent)
            next_message += 1ULL + sent[channel->sent.ranges.count - 1].last - sent[0].first;
    }
    return census;
}

void census_free(struct census *census)
{
    for (size_t i = 0; i < census->channels.count; i++) {
        struct channel *channel = map_value(&census->channels, i);
        rank_set_free(&channel->sent);
        rank_set_free(&channel->received);
    }
    for (size_t i = 0; i < census->communicator_count; i++)
        rank_set_free(&census->members[i]);
    free(census->members);
    map_clear(&census->channels);
}

struct pairing census_pair(const struct census *census, uint32_t rank, const struct event *event)
{
    struct channel_key key = key_of(rank, event);
    uint32_t index = map_find(&census->channels, &key, sizeof key);
    const struct channel *channel = index == NO_INDEX ? NULL : map_value(&census->channels, index);
    uint64_t ordinal = channel ? event->message.ordinal - channel->origin : UINT64_MAX;
    if (ordinal > UINT32_MAX)
        return (struct pairing){0};
    if (rank_set_has(&channel->sent, (uint32_t)ordinal) &&
        rank_set_has(&channel->received, (uint32_t)ordinal))
        return (struct pairing){.message = channel->first_message + ordinal -
                                           channel->sent.ranges.items[0].first};
    const struct rank_set *other = event->kind == EVENT_SEND ? &channel->received : &channel->sent;
    return (struct pairing){.misleads =
                                other->ranges.count &&
                                other->ranges.items[other->ranges.count - 1].last > ordinal};
}
