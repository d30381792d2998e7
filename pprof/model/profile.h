/* All that one process measured. Names, sites, counters and hosts are numbers in the catalog. */
#ifndef PPROF_MODEL_PROFILE_H
#define PPROF_MODEL_PROFILE_H

#include "lib/format/format.h"
#include "pprof/model/catalog.h"

struct bucket_count {
    unsigned bucket;
    uint64_t calls;
};

struct mpi_call {
    uint32_t *frames; /* the call site, then its callers */
    size_t frame_count;
    uint64_t bytes_sent, bytes_received;
    uint64_t shortest, longest;
    struct bucket_count *histogram;
    size_t bucket_count;
};

/* A node comes after its parent. */
struct node {
    uint32_t parent;
    uint32_t name;
    uint64_t calls;
    uint64_t child_calls;
    uint64_t ticks;
    uint64_t own_ticks;
    const struct mpi_call *mpi; /* or NULL */
    bool visible;               /* false if it was entered only while measuring was paused */
    bool outermost;             /* no ancestor has its name, so its inclusive values count */
    bool placed;                /* its name includes its place in the source */
    bool assumed;               /* imported paths lead through it, but no values were recorded */
    bool untraced;              /* a filter kept it out of the trace */
    bool in_mpi;                /* it or an ancestor is an MPI routine */
};

struct user_event {
    const char *name;
    uint32_t node; /* or NO_INDEX, if it is not kept for each call path */
    uint64_t count;
    double min, max, mean;
    double squares; /* the sum of squared distances from the mean */
};

struct thread {
    uint32_t number;
    const char *name;
    struct node *nodes;
    size_t node_count;
    uint32_t open_node; /* the innermost, or NO_INDEX if the thread has ended */
    uint64_t mpi_ticks;
    struct user_event *events;
    size_t event_count;
    /* A row of the profile's counters for each node, or NULL. */
    int64_t *exclusive_counts, *inclusive_counts;
    /* NULL unless imported. The nodes above are then each timer's stated totals, as children of
     * the root, and the call tree is this one. In neither need a node's values add up. */
    const struct thread *paths;
};

/* For whatever depends on who called whom. */
static inline const struct thread *thread_call_tree(const struct thread *thread)
{
    return thread->paths ? thread->paths : thread;
}

struct traffic {
    uint64_t messages, bytes, shortest, longest;
};

struct flow {
    int64_t destination;
    int64_t tag;
    uint32_t communicator; /* of this profile, or NO_INDEX */
    struct traffic traffic;
};

struct communicator {
    uint64_t identity;
    const char *name;
    const char *creator;
    uint64_t size, remote_size;
};

/* Its name, or else how it was made. */
const char *communicator_label(const struct communicator *communicator, struct pool *pool);

struct io_record {
    const char *file;
    uint32_t routine;
    uint64_t calls, ticks, bytes;
};

/* Imported calls have no `mpi`. These are the bytes that are known all the same. */
struct stated_bytes {
    uint32_t routine;
    bool received;
    uint64_t bytes;
};

struct attribute {
    const char *key, *value;
};

struct attributes {
    LIST(struct attribute) pairs;
};

/* Adds rows of key and value, with their texts in the pool. */
void attributes_decode(struct attributes *attributes, struct cursor *rows, struct pool *pool);

/* NULL if absent. */
const char *attributes_find(const struct attributes *attributes, const char *key);

struct process {
    uint32_t host;
    uint64_t pid;
    uint64_t job_size;
    uint64_t status;
    int64_t code;
    uint64_t started_ns;
    double ticks_per_second;
    uint64_t wall_ticks, paused_ticks, span_ticks, span_mpi_ticks;
    double timer_cost_s;
    uint64_t checkpoint_s;   /* between checkpoints; 0 if there are none */
    uint64_t machine, birth; /* with the pid, these identify the process; 0 if unknown */
};

struct profile {
    uint32_t rank;
    struct process process;
    struct attributes attributes;
    LIST(uint32_t) counters;
    LIST(struct thread) threads; /* in order, from thread 0 unless an import lacks it */
    LIST(struct flow) flows;
    LIST(struct communicator) communicators;
    LIST(struct io_record) io;
    LIST(struct stated_bytes) stated_bytes;
    LIST(const char *) notes;
    bool has_callers; /* some MPI call has more than one frame */
    struct pool pool;
};

static inline double profile_seconds(const struct profile *profile, uint64_t ticks)
{
    return (double)ticks / profile->process.ticks_per_second;
}

/* The process's life, less its pauses. */
static inline uint64_t profile_measured_ticks(const struct profile *profile)
{
    const struct process *process = &profile->process;
    return process->wall_ticks > process->paused_ticks ? process->wall_ticks - process->paused_ticks
                                                       : 0;
}

/* Empties a profile for the next rank, keeping the room in its lists. */
void profile_reset(struct profile *profile);
void profile_free(struct profile *profile);

#endif
