/* Gives each received message its ordinal. The caller holds a lock. */
#ifndef MPI_RECEIVES_H
#define MPI_RECEIVES_H

#include "lib/mpi/operations.h"

/* A non-blocking receive begins, and ends with or without a message. */
void receive_posted(struct operation *receive, MPI_Comm comm);
void receive_closed(struct operation *receive);

/* Fills in all but the bytes, and returns the flags of the record. */
unsigned receive_arrived(uint64_t request, struct channel *channel, struct traced_message *message);

#endif
