/* Holds records back until all earlier ones have come. Each starts with its trace_time. */
#ifndef PPROF_REPLAY_IN_ORDER_H
#define PPROF_REPLAY_IN_ORDER_H

#include "pprof/replay/replay.h"

/* Start with the first four set. */
struct in_order {
    size_t size;
    int (*compare)(const void *first, const void *second); /* of records with the same time */
    void *state;
    void (*pass_on)(void *state, const void *record);
    bool is_closed; /* set it to end the replay */
    bool is_prompt; /* what is still pending will have no record before `read_until` */
    char *records;
    size_t count, capacity;
    trace_time earliest;
};

void in_order_add(struct in_order *queue, struct cursor records);

/* Passes on the records before `settled`. If over a million are left, it also passes on the older
 * half of those before `read_until`, so that a straggler cannot fill the memory. */
void in_order_release(struct in_order *queue, struct headway headway);
void in_order_free(struct in_order *queue);

/* Runs a replay whose records all go through the queue, and frees that. */
void in_order_replay(struct in_order *queue, struct replay *replay);

/* Sorts any such records. `compare` may be NULL. */
void sort_by_time(void *records, size_t count, size_t size,
                  int (*compare)(const void *first, const void *second));

#endif
