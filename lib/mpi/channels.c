#include "lib/mpi/channels.h"

#include "lib/base/hash.h"
#include "lib/core/notes.h"
#include "lib/core/threads.h"
#include "lib/format/format.h"

#define MOST_CHANNELS 1000000

static struct arena arena;
static struct lookup channels;
static struct channel blank;

static int world_rank_of(const struct communicator *communicator, int rank, struct peers peers)
{
    if (communicator->has_world_order)
        return rank;
    if (peers.group != MPI_GROUP_NULL)
        return group_world_rank(peers.group, rank);
    return communicator->handle == (uintptr_t)peers.comm
               ? communicator_world_rank(communicator, peers.comm, rank)
               : PEER_OUTSIDE_JOB;
}

static struct channel *add(uint64_t hash, struct channel wanted)
{
    struct aside aside = step_aside();
    struct channel *channel =
        channels.count < MOST_CHANNELS ? arena_allocate(&arena, sizeof *channel) : NULL;
    if (!channel || !lookup_add(&channels, &arena, hash, channel)) {
        if (channels.count >= MOST_CHANNELS)
            note("a rank used more than %d combinations of peer, tag and communicator; the trace "
                 "pairs messages of further ones only if there is one of each",
                 MOST_CHANNELS);
        else
            note_out_of_memory();
        channel = &blank;
    }
    *channel = wanted;
    step_back(aside);
    return channel;
}

struct channel *channel_for(struct communicator *communicator, int rank, int tag,
                            struct peers peers)
{
    uint64_t hash =
        hash_mix((uintptr_t)communicator, (uint64_t)(uint32_t)rank << 32 | (uint32_t)tag);
    struct channel *channel;
    for (size_t probe = 0; (channel = lookup_next(&channels, hash, &probe));)
        if (channel->communicator == communicator && channel->rank == rank && channel->tag == tag)
            return channel;
    /* The channel without a tag keeps the answer for when the communicator has been freed. */
    int world_rank = tag == MPI_ANY_TAG || communicator->has_world_order
                         ? world_rank_of(communicator, rank, peers)
                         : channel_for(communicator, rank, MPI_ANY_TAG, peers)->world_rank;
    return add(hash, (struct channel){.communicator = communicator,
                                      .rank = rank,
                                      .tag = tag,
                                      .world_rank = world_rank});
}

bool channel_is_kept(const struct channel *channel)
{
    return channel != &blank;
}
