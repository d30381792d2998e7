/* Who sent what to whom, over which communicator, and what each file cost. */
#ifndef CORE_TRAFFIC_H
#define CORE_TRAFFIC_H

#include "lib/core/database.h"

/* Past this many flows a thread stops telling tags apart, and past twice as many, communicators. */
#define MOST_DETAILED_FLOWS 16384
#define COMMUNICATOR_NAME_SIZE 128
#define ROUTINE_NAME_SIZE 48

struct communicator {
    _Atomic uintptr_t handle; /* 0 once freed */
    uint64_t identity;
    _Atomic uint64_t children; /* communicators made from it so far */
    char creator[ROUTINE_NAME_SIZE];
    int rank;
    int size;
    int remote_size;
    bool has_world_order;

    /* traffic.c guards these. */
    char name[COMMUNICATOR_NAME_SIZE];
    unsigned references;
    _Atomic uint32_t row_plus_one;
    struct communicator *_Atomic next;
    _Atomic uint64_t collectives; /* so far, while tracing */
};

/* Records are reused but stay readable, so a stale pointer is caught by its handle. */
struct communicator *communicator_new(void) SHARED(communicator_new);
void communicator_hold(struct communicator *communicator) SHARED(communicator_hold);
void communicator_release(struct communicator *communicator) SHARED(communicator_release);
void communicator_rename(struct communicator *communicator, const char *name)
    SHARED(communicator_rename);

/* Gives it a row in the profile, as only those that are used get. It is never reused then. */
void communicator_list(struct communicator *communicator) SHARED(communicator_list);

struct flow_key {
    struct communicator *communicator;
    int rank; /* in the communicator */
    int tag;
    unsigned size_class;
};

struct flow {
    struct flow_key key;
    int world_rank;
    _Atomic uint64_t messages;
    _Atomic uint64_t bytes;
    _Atomic uint64_t shortest;
    _Atomic uint64_t longest;
    struct flow *follower; /* the one that its call site used next last time, or NULL */
    struct flow *_Atomic next;
};

struct thread_traffic {
    struct lookup flows;
    struct flow *_Atomic newest;
};

/* Matches no message, and takes those that cannot be kept. */
extern struct flow no_flow SHARED(no_flow);

/* The calling thread's flow for a key, or NULL if the world rank is needed to make one. */
struct flow *flow_find(struct flow_key key) SHARED(flow_find);
struct flow *flow_add(struct flow_key key, int world_rank) SHARED(flow_add);

ALWAYS_INLINE void flow_note_length(struct flow *flow, uint64_t bytes)
{
    if (UNLIKELY(bytes < LOAD(flow->shortest)))
        STORE(flow->shortest, bytes);
    if (UNLIKELY(bytes > LOAD(flow->longest)))
        STORE(flow->longest, bytes);
}

ALWAYS_INLINE void flow_count(struct flow *flow, uint64_t bytes)
{
    flow_note_length(flow, bytes);
    ADD(flow->bytes, bytes);
    ADD(flow->messages, 1);
}

/* One routine on one file. Any thread may add to it. */
struct file_operation {
    const char *file;
    const struct name *routine;
    _Atomic uint64_t calls;
    _Atomic uint64_t ticks;
    _Atomic uint64_t bytes;
    struct file_operation *next;
};

/* NULL when memory has run out. */
struct file_operation *file_operation_for(const char *file, const struct name *routine)
    SHARED(file_operation_for);

#endif
