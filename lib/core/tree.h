/* Growing a thread's tree, and moving through it off the fast path. */
#ifndef CORE_TREE_H
#define CORE_TREE_H

#include "lib/base/hash.h"
#include "lib/core/database.h"

static inline uint64_t child_hash(const struct node *parent, uint64_t content)
{
    return hash_mix(hash_mix(0, content), (uintptr_t)parent);
}

/* The current node's child with this key and, unless `text` is NULL, this very text pointer. */
static inline struct node *tree_find_by_key(struct thread *thread, const void *key,
                                            const char *text)
{
    struct node *parent = LOAD(thread->current), *node;
    uint64_t hash = child_hash(parent, (uintptr_t)key);
    for (size_t probe = 0; (node = lookup_next(&thread->by_key, hash, &probe));)
        if (node->key == key && node->parent == parent && (!text || node->text == text))
            return node;
    return NULL;
}

/* A blank node of `size` bytes, or NULL when memory has run out. */
struct node *tree_new_node(struct thread *thread, size_t size, enum node_kind kind,
                           const char *groups, const char *text);
struct node *tree_new_named_node(struct thread *thread, size_t size, enum node_kind kind,
                                 const struct name *name);

/* Makes a finished node a child of `parent`, to be found by `content` and, unless it is
 * NULL, by `key`. Without a parent it is the root. */
bool tree_add(struct thread *thread, struct node *parent, struct node *node, uint64_t content,
              const void *key);

bool tree_is_full(void);

/* Whether the limits on paths and depth allow another timer below `parent`. Warns if not. */
bool tree_has_room(const struct node *parent);

/* These honour a pause and tell the features. They return the time of the step. */
uint64_t tree_enter(struct thread *thread, struct node *node);
uint64_t tree_resume(struct thread *thread, struct node *node); /* counts no call */
uint64_t tree_leave(struct thread *thread);

/* For steps that we hear of only after they were taken. */
void tree_enter_since(struct thread *thread, struct node *node, uint64_t since);
uint64_t tree_leave_by(struct thread *thread, uint64_t latest);

/* One more call of the current node. */
void tree_count_call(struct thread *thread);

/* Leaves every node below `ancestor`, which must be open. */
void tree_leave_to(struct thread *thread, const struct node *ancestor);

/* Inclusive ticks, given the value of a node's `ticks` and a time read after it. */
uint64_t tree_settle_ticks(uint64_t ticks, uint64_t now);

#endif
