/* A rank's sites, added up by routine, place, stack or timer path. */
#ifndef PPROF_HEAP_HOLDERS_H
#define PPROF_HEAP_HOLDERS_H

#include "pprof/heap/places.h"
#include "pprof/heap/reports.h"

struct holder {
    enum heap_owner owner;
    struct heap_place place;
    const char *name; /* its MPI routine, or else its function */
    const struct path *path;
    const char *label; /* for people */
    struct heap_usage usage;
    struct heap_stack stack; /* the one that matters most */
    uint64_t stack_weight;
    size_t stack_count;
};

struct holders {
    struct heap_run *run;
    enum heap_grouping grouping;
    struct map rows;   /* to struct holder, by texts that mean the same in any run */
    struct map stacks; /* a row and its callers, to a struct stack_sum */
    uint64_t peak_bytes;
    double peak_s; /* of the last rank added */
    struct pool pool;
};

void holders_init(struct holders *holders, struct heap_run *run, enum heap_grouping grouping);
void holders_add_rank(struct holders *holders, const struct heap_rank *rank);

/* Leaves them ready for the next rank. */
void holders_clear(struct holders *holders);

/* What the query is about: bytes at the peak or at its time, leaked bytes or short-lived blocks. */
uint64_t usage_in_focus(const struct heap_usage *usage, const struct heap_query *query);

/* "f at a.c:3 <= main at a.c:9". */
const char *holder_stack_text(struct heap_run *run, const struct holder *holder, struct pool *pool);

static inline const char *owner_name(enum heap_owner owner)
{
    return owner == HEAP_OWNER_MPI ? "mpi" : "user";
}

#endif
