/* What we know about each communicator. Identities are worked out by every member alone, so making
 * a communicator costs no messages of ours. */
#ifndef MPI_COMMUNICATORS_H
#define MPI_COMMUNICATORS_H

#include "lib/core/traffic.h"
#include "lib/mpi/abi.h"

/* For a valid handle. NULL when memory has run out. */
struct communicator *communicator_of(MPI_Comm comm);

/* The world rank of a peer, or PEER_OUTSIDE_JOB. */
int communicator_world_rank(const struct communicator *communicator, MPI_Comm comm, int rank);
int group_world_rank(MPI_Group group, int rank);

/* `comm` was made by a call that is collective over `parent`; it may be MPI_COMM_NULL. */
void communicator_derived(const char *routine, MPI_Comm parent, MPI_Comm comm)
    SHARED(communicator_derived);

/* `comm` was made by its own members, with no parent in common. */
void communicator_assembled(const char *routine, MPI_Comm comm) SHARED(communicator_assembled);

void communicator_named(MPI_Comm comm) SHARED(communicator_named);

/* For a copy that may not be touched until its request completes. */
struct communicator *communicator_plan_copy(const char *routine, MPI_Comm parent);
void communicator_attach(struct communicator *communicator, MPI_Comm comm);

/* Before MPI shuts down; with sessions it may start again. */
void communicators_stop(void);

#endif
