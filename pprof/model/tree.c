#include "pprof/model/tree.h"

#include <stdlib.h>

static void add_up_children(struct thread *thread, struct tree_place *places)
{
    for (size_t i = 0; i < thread->node_count; i++) {
        struct node *node = &thread->nodes[i];
        node->own_ticks = node->ticks;
        node->visible = node->calls || node->ticks;
        places[i].descendants = 0;
    }
    for (size_t i = thread->node_count - 1; i > 0; i--) {
        const struct node *node = &thread->nodes[i];
        struct node *parent = &thread->nodes[node->parent];
        parent->own_ticks -= node->ticks < parent->own_ticks ? node->ticks : parent->own_ticks;
        parent->child_calls += node->calls;
        parent->visible |= node->visible;
        places[node->parent].descendants += places[i].descendants + 1;
    }
}

static void add_up_counts(struct thread *thread, size_t counter_count)
{
    for (size_t i = thread->node_count - 1; i > 0; i--) {
        int64_t *parent = &thread->inclusive_counts[thread->nodes[i].parent * counter_count];
        for (size_t counter = 0; counter < counter_count; counter++)
            add_count(&parent[counter], thread->inclusive_counts[i * counter_count + counter]);
    }
}

static void order_depth_first(const struct thread *thread, struct tree_place *places)
{
    places[0].next_child = 1;
    places[0].visited = 0;
    for (uint32_t i = 1; i < thread->node_count; i++) {
        struct tree_place *parent = &places[thread->nodes[i].parent];
        places[parent->next_child].visited = i;
        places[i].next_child = parent->next_child + 1;
        parent->next_child += places[i].descendants + 1;
    }
}

/* The steps keep counting from tree to tree, so that `open_until` never needs clearing. */
static void mark_outermost(struct thread *thread, const struct catalog *catalog,
                           struct tree_scratch *scratch)
{
    const struct tree_place *places = scratch->places.items;
    for (size_t i = 0; i < thread->node_count; i++) {
        uint64_t step = scratch->steps++;
        struct node *node = &thread->nodes[places[i].visited];
        uint64_t *open_until = &scratch->open_until.items[node->name];
        node->outermost = step >= *open_until;
        if (node->outermost)
            *open_until = step + places[places[i].visited].descendants + 1;

        bool under_mpi = thread->nodes[node->parent].in_mpi;
        node->in_mpi = under_mpi || catalog_name(catalog, node->name)->is_mpi;
        if (node->in_mpi && !under_mpi)
            thread->mpi_ticks += node->ticks;
    }
}

void tree_derive(struct thread *thread, size_t counter_count, const struct catalog *catalog,
                 struct tree_scratch *scratch)
{
    LIST_RESERVE(scratch->places, thread->node_count);
    LIST_RESERVE(scratch->open_until, catalog->names.count);
    add_up_children(thread, scratch->places.items);
    if (thread->inclusive_counts)
        add_up_counts(thread, counter_count);
    order_depth_first(thread, scratch->places.items);
    mark_outermost(thread, catalog, scratch);
}

void tree_derive_shape(struct thread *thread, const struct catalog *catalog,
                       struct tree_scratch *scratch)
{
    struct tree_place *places = LIST_RESERVE(scratch->places, thread->node_count);
    LIST_RESERVE(scratch->open_until, catalog->names.count);
    memset(places, 0, thread->node_count * sizeof *places);
    for (size_t i = thread->node_count - 1; i > 0; i--)
        places[thread->nodes[i].parent].descendants += places[i].descendants + 1;
    order_depth_first(thread, places);
    uint64_t stated = thread->mpi_ticks;
    mark_outermost(thread, catalog, scratch);
    thread->mpi_ticks = stated;
}

void tree_scratch_free(struct tree_scratch *scratch)
{
    free(scratch->places.items);
    free(scratch->open_until.items);
}
