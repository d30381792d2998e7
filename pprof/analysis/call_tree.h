/* A call tree for showing: one branch for each path of names, whatever its call sites. */
#ifndef PPROF_ANALYSIS_CALL_TREE_H
#define PPROF_ANALYSIS_CALL_TREE_H

#include "pprof/analysis/study.h"
#include "pprof/analysis/tally.h"

/* The group of the functions that --stack-depth found above an MPI call. */
#define GROUP_CALLER "CALLER"

#define INVERTED_BRANCH_LIMIT 2000000

struct branch {
    uint32_t parent; /* comes earlier; NO_INDEX at the top */
    uint32_t name;
};

/* All zeros is empty. The tallies are numbered like the branches. */
struct call_tree {
    struct map branches; /* struct branch as the key */
    struct tallies tallies;
    LIST(unsigned) flat_parts; /* what each branch gives to a flat profile; 0 for a caller */
    double root_s;
    bool has_gaps; /* some imported path has had unknown callers */
};

static inline const struct branch *call_tree_branch(const struct call_tree *tree, size_t index)
{
    return map_key(&tree->branches, index);
}

/* In an imported tree, the branch that stands for callers that were not recorded. */
bool call_tree_is_gap(const struct call_tree *tree, const struct study *study, size_t index);

/* With `top`, keeps only what lies at or below that name, wherever it was called. */
void call_tree_add_thread(struct call_tree *tree, struct study *study, const char *top,
                          const struct profile *profile, const struct thread *thread);

/* The same without the functions that --stack-depth found, and so with timers alone. */
void call_tree_add_timers(struct call_tree *tree, struct study *study,
                          const struct profile *profile, const struct thread *thread);

/* Adds every thread of the selected ranks. */
void call_tree_add_all(struct call_tree *tree, struct study *study, bool timers_alone);

void call_tree_encode(const struct call_tree *tree, struct buffer *out);
void call_tree_merge(struct call_tree *tree, struct cursor *in, const struct renumbering *numbers);

/* Builds the tree that leads from each timer, or only from `top`, up to its callers. A branch has
 * the values of its timer when called that way. False if callers lie beyond `depth` levels, or had
 * to be left out because their number grows with the square of the depth. */
bool call_tree_invert(struct call_tree *inverted, const struct call_tree *tree,
                      const struct study *study, const char *top, size_t depth);

void call_tree_clear(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

#endif
