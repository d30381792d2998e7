#include "lib/mpi/receives.h"

#define MOST_WILDCARDS_SEARCHED 8

static struct open_receives wildcards;

static bool has_wildcard(const struct operation *receive)
{
    return receive->envelope.peer == MPI_ANY_SOURCE || receive->envelope.tag == MPI_ANY_TAG;
}

/* NULL for one whose channel could not be kept. */
static struct open_receives *list_of(const struct operation *receive)
{
    return receive->channel ? &receive->channel->open : has_wildcard(receive) ? &wildcards : NULL;
}

void receive_posted(struct operation *receive, MPI_Comm comm)
{
    struct envelope envelope = receive->envelope;
    receive->channel = NULL;
    if (envelope.peer != MPI_ANY_SOURCE) {
        struct channel *channel =
            channel_for(envelope.communicator, envelope.peer, envelope.tag, PEERS_IN(comm));
        if (!has_wildcard(receive) && channel_is_kept(channel))
            receive->channel = channel;
    }
    struct open_receives *list = list_of(receive);
    if (!list)
        return;
    receive->earlier = list->newest;
    receive->later = NULL;
    *(list->newest ? &list->newest->later : &list->oldest) = receive;
    list->newest = receive;
}

void receive_closed(struct operation *receive)
{
    struct open_receives *list = list_of(receive);
    if (!list)
        return;
    *(receive->earlier ? &receive->earlier->later : &list->oldest) = receive->later;
    *(receive->later ? &receive->later->earlier : &list->newest) = receive->earlier;
}

static bool earlier_wildcard_may_match(uint64_t request, const struct channel *channel)
{
    unsigned searched = 0;
    for (const struct operation *open = wildcards.oldest; open && open->request < request;
         open = open->later) {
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
unsigned receive_arrived(uint64_t request, struct channel *channel, struct traced_message *message)
{
    const struct operation *oldest = channel->open.oldest;
    bool is_certain = !(oldest && oldest->request < request) && channel->latest_request < request &&
                      !earlier_wildcard_may_match(request, channel);
    if (channel->latest_request < request)
        channel->latest_request = request;
    message->peer = channel->world_rank;
    message->tag = channel->tag;
    message->communicator = channel->communicator->row_plus_one;
    message->ordinal = channel->received++;
    return is_certain ? 0 : RECEIVE_UNCERTAIN;
}
