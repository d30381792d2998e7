/* A thread's tree as it stood at one moment, made consistent. */
#ifndef IMAGE_TREE_COPY_H
#define IMAGE_TREE_COPY_H

#include "lib/base/buffer.h"
#include "lib/core/database.h"
#include "lib/image/view.h"

struct node_copy {
    const struct node *address; /* in the owner */
    const struct node *node;
    uint32_t parent;
    bool in_mpi; /* it or an ancestor is an MPI routine */
    uint64_t calls;
    uint64_t ticks;
    uint64_t children_ticks;
};

/* Start with only `memory` set, to a paged buffer. It can be used for one thread after another. */
struct tree_copy {
    struct buffer memory;
    struct node_copy *nodes;
    uint32_t count;
    uint32_t open_plus_one;
};

/* False if there is not even a root, or no memory. */
bool tree_copy_take(struct tree_copy *tree, struct view *view, const struct thread *thread);

/* What the tree proves of the time, if later than `now`. For one that has not been settled. */
uint64_t tree_copy_earliest_now(struct tree_copy *tree, const struct view *view, uint64_t now);

/* Ends the open nodes at `now`. */
void tree_copy_settle(struct tree_copy *tree, const struct view *view, const struct thread *thread,
                      uint64_t now);
uint64_t tree_copy_mpi_ticks(const struct tree_copy *tree);

#endif
