/* What follows from the name of an MPI routine. */
#ifndef PPROF_CONVERT_ROUTINES_H
#define PPROF_CONVERT_ROUTINES_H

#include "pprof/trace/event.h"
#include "pprof/util/memory.h"

enum routine_class {
    ROUTINE_OTHER,
    ROUTINE_SEND,
    ROUTINE_RECEIVE,
    ROUTINE_SEND_RECEIVE,
    ROUTINE_START,
    ROUTINE_WAIT,
    ROUTINE_PROBE,
    ROUTINE_COLLECTIVE,
    ROUTINE_ONE_SIDED,
    ROUTINE_FILE,
};

struct routine {
    uint8_t class;
    uint8_t variety;   /* enum collective_shape, or file_action; a get reads and a put writes */
    uint8_t operation; /* of a collective, as OTF2 numbers them */
    bool is_immediate;
};

struct routine routine_called(const char *name);

/* "MPI_Send" for "MPI_Send()", "MPI_SEND" or "mpi_send_". NULL if it looks like no routine. */
const char *routine_in_c(const char *name, struct pool *pool);

/* Extrae's numbers for routines. They give NULL and 0 for those that it does not know. */
const char *routine_of_number(int64_t number, struct pool *pool);
int64_t routine_number(const char *name);

#endif
