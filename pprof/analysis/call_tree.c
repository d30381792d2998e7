#include "pprof/analysis/call_tree.h"

#include <stdlib.h>

#include "pprof/analysis/pass.h"

#define ABOVE_TOP (NO_INDEX - 1)
#define TIMERS_SEARCHED 16

static uint32_t branch_to(struct call_tree *tree, uint32_t parent, uint32_t name)
{
    struct branch branch = {parent, name};
    return map_index(&tree->branches, &branch, sizeof branch);
}

bool call_tree_is_gap(const struct call_tree *tree, const struct study *study, size_t index)
{
    const struct name *name = study_name(study, call_tree_branch(tree, index)->name);
    return name->is_builtin && strcmp(name->text, UNKNOWN_CALLERS_NAME) == 0;
}

/* A step down a thread's tree, on behalf of one node. */
struct descent {
    struct call_tree *tree;
    struct study *study;
    const char *top;
    const struct profile *profile;
    const struct thread *thread;
    size_t node;
    uint32_t at;
};

static void descend(struct descent *descent, uint32_t name, unsigned parts, unsigned as_flat)
{
    if (descent->at == ABOVE_TOP) {
        if (descent->top && strcmp(study_name(descent->study, name)->text, descent->top) != 0)
            return;
        descent->at = NO_INDEX;
    }
    struct call_tree *tree = descent->tree;
    descent->at = branch_to(tree, descent->at, name);
    tallies_add_node(&tree->tallies, descent->at, descent->profile, descent->thread, descent->node,
                     parts);
    LIST_RESERVE(tree->flat_parts, tree->branches.count)[descent->at] = as_flat;
}

/* The frames below the C library's start of the process or thread. */
static size_t frames_of_program(struct study *study, const struct mpi_call *call)
{
    for (size_t i = 1; i < call->frame_count; i++) {
        const char *function = study_resolve(study, call->frames[i])->frames[0].function;
        if (strncmp(function, "__libc_start_", strlen("__libc_start_")) == 0 ||
            strcmp(function, "start_thread") == 0)
            return i;
    }
    return call->frame_count;
}

/* Without the file of a namesake, or Fortran's underscore. */
static size_t stem_length(const char *name)
{
    const char *origin = strstr(name, " [");
    size_t length = origin ? (size_t)(origin - name) : strlen(name);
    return length - (length > 0 && name[length - 1] == '_');
}

static bool is_open_timer(const struct descent *descent, const char *function)
{
    size_t length = stem_length(function), at = descent->node;
    for (size_t step = 0; step < TIMERS_SEARCHED && at > 0; step++) {
        at = descent->thread->nodes[at].parent;
        const struct name *name = study_name(descent->study, descent->thread->nodes[at].name);
        if (name->is_automatic && stem_length(name->text) == length &&
            strncmp(name->text, function, length) == 0)
            return true;
    }
    return false;
}

/* A function with an automatic timer is on the path already, and so are its callers. Gives the
 * number of frames before it, and of the functions of the last of them. */
static size_t frames_below_timers(const struct descent *descent, const struct mpi_call *call,
                                  size_t *in_last)
{
    size_t count = frames_of_program(descent->study, call);
    for (size_t i = 0; i < count; i++) {
        const struct resolution *resolution = study_resolve(descent->study, call->frames[i]);
        for (*in_last = 0; *in_last < resolution->frame_count; ++*in_last)
            if (is_open_timer(descent, resolution->frames[*in_last].function))
                return i + 1;
    }
    return count;
}

static void descend_through_callers(struct descent *descent, const struct mpi_call *call)
{
    size_t in_last = 0, count = frames_below_timers(descent, call, &in_last);
    for (size_t i = count; i-- > 0;) {
        const struct resolution *resolution = study_resolve(descent->study, call->frames[i]);
        for (size_t inlined = i + 1 == count ? in_last : resolution->frame_count; inlined-- > 0;) {
            const char *function = resolution->frames[inlined].function;
            uint32_t name = catalog_add_name(&descent->study->run.catalog, text_cursor(function),
                                             text_cursor(GROUP_CALLER));
            descend(descent, name, TALLY_INCLUSIVE, 0);
        }
    }
}

void call_tree_add_thread(struct call_tree *tree, struct study *study, const char *top,
                          const struct profile *profile, const struct thread *thread)
{
    thread = thread_call_tree(thread);
    uint32_t *branch_of = allocate(thread->node_count, sizeof *branch_of);
    branch_of[0] = ABOVE_TOP;
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct node *node = &thread->nodes[i];
        if (!node->visible)
            continue;
        struct descent descent = {tree, study, top, profile, thread, i, branch_of[node->parent]};
        if (node->mpi && profile->has_callers)
            descend_through_callers(&descent, node->mpi);
        descend(&descent, node->name, TALLY_EXCLUSIVE | TALLY_INCLUSIVE,
                node->assumed ? 0 : flat_parts(node->outermost));
        if (node->assumed && i > 0)
            tree->has_gaps = true;
        branch_of[i] = descent.at;
    }
    tree->root_s += profile_seconds(profile, thread->nodes[0].ticks);
    free(branch_of);
}

void call_tree_add_timers(struct call_tree *tree, struct study *study,
                          const struct profile *profile, const struct thread *thread)
{
    struct profile without_callers = *profile;
    without_callers.has_callers = false;
    call_tree_add_thread(tree, study, NULL, &without_callers, thread);
}

void call_tree_encode(const struct call_tree *tree, struct buffer *out)
{
    encode_real(out, tree->root_s);
    encode_uint(out, tree->branches.count);
    for (size_t i = 0; i < tree->branches.count; i++) {
        WIRE_PUT(out, *call_tree_branch(tree, i));
        encode_uint(out, tree->flat_parts.items[i]);
    }
    tallies_encode(&tree->tallies, out);
}

void call_tree_merge(struct call_tree *tree, struct cursor *in, const struct renumbering *numbers)
{
    tree->root_s += decode_real(in);
    size_t count = decode_count(in);
    uint32_t *branch_of = allocate(count, sizeof *branch_of);
    for (size_t i = 0; i < count; i++) {
        struct branch branch;
        WIRE_TAKE(in, branch);
        branch_of[i] = branch_to(tree, branch.parent < i ? branch_of[branch.parent] : NO_INDEX,
                                 numbers->names.items[branch.name]);
        LIST_RESERVE(tree->flat_parts, tree->branches.count)
        [branch_of[i]] = (unsigned)decode_uint(in);
    }
    tallies_merge(&tree->tallies, in, branch_of, numbers);
    free(branch_of);
}

static void gather_tree(struct study *part, struct cursor setup, struct buffer *out)
{
    struct call_tree tree = {0};
    call_tree_add_all(&tree, part, decode_uint(&setup));
    call_tree_encode(&tree, out);
    call_tree_free(&tree);
}

const struct pass call_tree_pass = {.name = "call tree", .gather = gather_tree};

static bool merge_tree(void *tree, struct block_result *result)
{
    call_tree_merge(tree, &result->content, result->numbers);
    return true;
}

void call_tree_add_all(struct call_tree *tree, struct study *study, bool timers_alone)
{
    struct buffer setup = {0};
    encode_uint(&setup, timers_alone);
    bool shared = study_share(study, &call_tree_pass, &setup, merge_tree, tree);
    buffer_free(&setup);
    size_t position = 0;
    for (const struct profile *profile; !shared && (profile = study_next(study, &position));)
        for (size_t i = 0; i < profile->threads.count; i++)
            if (timers_alone)
                call_tree_add_timers(tree, study, profile, &profile->threads.items[i]);
            else
                call_tree_add_thread(tree, study, NULL, profile, &profile->threads.items[i]);
}

/* One timer's way up the tree, which is its way down the inverted one. */
struct climber {
    uint32_t origin, next, inverted;
};

bool call_tree_invert(struct call_tree *inverted, const struct call_tree *tree,
                      const struct study *study, const char *top, size_t depth)
{
    struct climber *climbers = allocate(tree->branches.count, sizeof *climbers);
    size_t count = 0;
    for (uint32_t i = 0; i < tree->branches.count; i++) {
        const char *name = study_name(study, call_tree_branch(tree, i)->name)->text;
        if (tree->flat_parts.items[i] && (!top || strcmp(name, top) == 0))
            climbers[count++] = (struct climber){i, i, NO_INDEX};
    }
    for (; count && depth && inverted->branches.count < INVERTED_BRANCH_LIMIT; depth--) {
        size_t climbing = 0;
        for (size_t i = 0; i < count; i++) {
            struct climber climber = climbers[i];
            const struct branch *branch = call_tree_branch(tree, climber.next);
            climber.inverted = branch_to(inverted, climber.inverted, branch->name);
            climber.next = branch->parent;
            tallies_add_row(&inverted->tallies, climber.inverted, &tree->tallies, climber.origin,
                            tree->flat_parts.items[climber.origin]);
            if (climber.next != NO_INDEX)
                climbers[climbing++] = climber;
        }
        count = climbing;
    }
    inverted->root_s = tree->root_s;
    free(climbers);
    return count == 0;
}

void call_tree_clear(struct call_tree *tree)
{
    map_clear(&tree->branches);
    tallies_clear(&tree->tallies);
    tree->root_s = 0;
}

void call_tree_free(struct call_tree *tree)
{
    map_clear(&tree->branches);
    tallies_free(&tree->tallies);
    free(tree->flat_parts.items);
}
