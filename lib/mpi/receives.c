#include "lib/mpi/receives.h"

#define MOST_WILDCARDS_SEARCHED 8

static struct operation *oldest_wildcard, *newest_wildcard;

static bool has_wildcard(const struct operation *receive)
{
    return receive->envelope.peer == MPI_ANY_SOURCE || receive->envelope.tag == MPI_ANY_TAG;
}

void receive_posted(struct operation *receive, MPI_Comm comm)
{
    struct envelope envelope = receive->envelope;
    receive->channel = NULL;
    if (envelope.peer != MPI_ANY_SOURCE) {
        struct channel *channel =
            channel_for(envelope.communicator, envelope.peer, envelope.tag, PEERS_IN(comm));
        if (!has_wildcard(receive) && channel_is_kept(channel)) {
            receive->channel = channel;
            receive->turn = channel->posted++;
        }
    }
    if (!has_wildcard(receive))
        return;
    receive->earlier_wildcard = newest_wildcard;
    receive->later_wildcard = NULL;
    *(newest_wildcard ? &newest_wildcard->later_wildcard : &oldest_wildcard) = receive;
    newest_wildcard = receive;
}

void receive_closed(struct operation *receive)
{
    if (receive->channel)
        receive->channel->finished++;
    if (!has_wildcard(receive))
        return;
    struct operation *earlier = receive->earlier_wildcard, *later = receive->later_wildcard;
    *(earlier ? &earlier->later_wildcard : &oldest_wildcard) = later;
    *(later ? &later->earlier_wildcard : &newest_wildcard) = earlier;
}

static bool earlier_wildcard_may_match(uint64_t request, const struct channel *channel)
{
    unsigned searched = 0;
    for (const struct operation *open = oldest_wildcard; open && open->request < request;
         open = open->later_wildcard) {
        struct envelope wanted = open->envelope;
        if (++searched > MOST_WILDCARDS_SEARCHED ||
            (wanted.communicator == channel->communicator &&
             (wanted.peer == MPI_ANY_SOURCE || wanted.peer == channel->rank) &&
             (wanted.tag == MPI_ANY_TAG || wanted.tag == channel->tag)))
            return true;
    }
    return false;
}

/* Certain means that no receive of the channel has overtaken this one, or been overtaken by it. */
unsigned receive_arrived(const struct operation *receive, uint64_t request, struct channel *channel,
                         struct traced_message *message)
{
    uint64_t turn = receive && receive->channel ? receive->turn : channel->posted;
    bool is_certain = turn == channel->finished && channel->latest_request < request &&
                      !earlier_wildcard_may_match(request, channel);
    if (channel->latest_request < request)
        channel->latest_request = request;
    message->peer = channel->world_rank;
    message->tag = channel->tag;
    message->communicator = channel->communicator->row_plus_one;
    message->ordinal = channel->received++;
    return is_certain ? 0 : RECEIVE_UNCERTAIN;
}
