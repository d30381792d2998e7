/* MPI-IO, by file and routine. Writes count as bytes sent, and reads as bytes received. */
#ifndef MPI_FILES_H
#define MPI_FILES_H

#include "lib/mpi/pending.h"

struct file_call {
    struct mpi_node *node;
    uint64_t ticks_before;
    struct file_operation *operation; /* NULL if the call is not counted */
};

/* The first two are called inside the timed call, and file_end() after it, whatever its result. */
struct file_call file_begin(struct call call, MPI_File file) SHARED(file_begin);
struct file_call file_begin_by_name(struct call call, struct text text) SHARED(file_begin_by_name);
void file_end(const struct file_call *io) SHARED(file_end);

void file_opened(MPI_File file, struct text text) SHARED(file_opened);
void file_closed(MPI_File file) SHARED(file_closed);

/* `kind` is PENDING_READ or PENDING_WRITE. No more than `most` bytes were asked for. */
void file_moved(const struct file_call *io, enum pending_kind kind, uint64_t most,
                const void *status) SHARED(file_moved);
void file_will_move(const struct file_call *io, enum pending_kind kind, uint64_t most,
                    MPI_Request request) SHARED(file_will_move);

#endif
