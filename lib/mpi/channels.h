/* Counts the messages to and from each peer, for the ordinals of the trace. The caller holds a
 * lock. */
#ifndef MPI_CHANNELS_H
#define MPI_CHANNELS_H

#include "lib/mpi/communicators.h"

/* In the order of posting. */
struct open_receives {
    struct operation *oldest, *newest;
};

struct channel {
    struct communicator *communicator;
    int rank; /* in the communicator */
    int tag;
    int world_rank;
    uint64_t sent, received;
    uint64_t partitioned_sends, partitioned_receives;
    struct open_receives open; /* that name both the rank and the tag */
    uint64_t latest_request;   /* of those that it has received */
};

/* Says which world rank a peer is, if that is not known yet: its group, or else its communicator.
 */
struct peers {
    MPI_Group group;
    MPI_Comm comm;
};

#define PEERS_IN(comm) ((struct peers){MPI_GROUP_NULL, (comm)})

/* The communicator must be listed. Never NULL: past the limit on their number, or without memory,
 * it is a blank one that lasts until the next call. */
struct channel *channel_for(struct communicator *communicator, int rank, int tag,
                            struct peers peers);
bool channel_is_kept(const struct channel *channel);

#endif
