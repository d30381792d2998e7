/* Turns the records of one thread of a Paraver trace into events. */
#ifndef PPROF_CONVERT_PARAVER_THREAD_H
#define PPROF_CONVERT_PARAVER_THREAD_H

#include "pprof/convert/paraver_meanings.h"
#include "pprof/convert/pending.h"

struct typed_value {
    int64_t type, value;
};

/* The records of one moment come in no useful order, so they are gathered first. */
struct moment {
    trace_time time;
    LIST(struct typed_value) values;
    LIST(struct event) transfers; /* and flushes */
    bool has_state;
    int64_t state;
    trace_time state_end;
};

struct mpi_details {
    struct routine routine;
    struct event event; /* that the call's details have described so far */
    bool has_communicator, has_bytes;
};

/* Start with the first four set. */
struct paraver_thread {
    struct meanings *meanings;
    struct map *collectives; /* of the rank: a communicator, to how many there have been */
    uint32_t rank;
    struct track track;

    struct moment moment;
    int64_t state;
    trace_time state_end, running_time;
    bool shows_state, has_shown_state; /* as a timer */
    bool is_in_mpi;
    struct mpi_details call;
    struct pending posted;
    LIST(int64_t) counts; /* by the number of the type */
};

/* Records must come in order of time. */
void paraver_thread_take(struct paraver_thread *thread, trace_time time, struct cursor record);

/* Closes the track too. */
void paraver_thread_close(struct paraver_thread *thread, trace_time end);

#endif
