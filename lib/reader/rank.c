/* A copy of one rank's profile, with the call trees that `pprof callpath` shows. */
#include <math.h>
#include <stdlib.h>

#include "lib/reader/run.h"
#include "pprof/analysis/call_tree.h"
#include "pprof/model/status.h"

struct profread_node {
    struct profread_node *parent, *first_child, *next_sibling;
    const char *name, *group;
    uint64_t calls, bytes_sent, bytes_received;
    double exclusive_s, inclusive_s;
    size_t counter_count;
    double *exclusive_counts, *inclusive_counts;
};

struct profread_thread {
    int number;
    const char *name;
    const profread_node *root;
};

struct profread_rank {
    const char *host, *status;
    double wall_s;
    struct attributes attributes;
    LIST(const char *) counters;
    LIST(profread_thread) threads;
    struct map texts;
    struct pool pool;
};

struct copy {
    struct study *study;
    const struct profile *profile;
    profread_rank *rank;
    struct call_tree tree;
};

static const char *kept(profread_rank *rank, const char *text)
{
    text = text ? text : "";
    return map_key(&rank->texts, map_index(&rank->texts, text, strlen(text)));
}

static void copy_counts(const struct copy *copy, uint32_t branch, profread_node *node)
{
    size_t count = node->counter_count = copy->profile->counters.count;
    node->exclusive_counts = pool_allocate(&copy->rank->pool, 2 * count, sizeof(double));
    node->inclusive_counts = node->exclusive_counts + count;
    for (size_t i = 0; i < count; i++) {
        uint32_t counter = copy->profile->counters.items[i];
        struct counter_sum sum = {0};
        if (counter < COUNTER_LIMIT)
            sum = tallies_counter(&copy->tree.tallies, branch, counter);
        unsigned flags = catalog_counter_flags(&copy->study->run.catalog, counter);
        double divisor = flags & COUNTER_NANOSECONDS ? 1e9 : 1;
        node->exclusive_counts[i] = sum.measured ? (double)sum.exclusive / divisor : NAN;
        node->inclusive_counts[i] = sum.measured ? (double)sum.inclusive / divisor : NAN;
    }
}

/* The tree has merged a routine's call sites, but not their bytes. */
static void add_bytes(const struct copy *copy, const struct thread *thread, profread_node *nodes)
{
    uint32_t *branch_of = allocate(thread->node_count, sizeof *branch_of);
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct node *node = &thread->nodes[i];
        struct branch branch = {i ? branch_of[node->parent] : NO_INDEX, node->name};
        branch_of[i] = map_find(&copy->tree.branches, &branch, sizeof branch);
        if (node->visible && node->mpi && branch_of[i] != NO_INDEX) {
            nodes[branch_of[i]].bytes_sent += node->mpi->bytes_sent;
            nodes[branch_of[i]].bytes_received += node->mpi->bytes_received;
        }
    }
    free(branch_of);
}

static const profread_node *copy_tree(struct copy *copy, const struct thread *thread)
{
    call_tree_clear(&copy->tree);
    call_tree_add_timers(&copy->tree, copy->study, copy->profile, thread);
    uint32_t count = (uint32_t)copy->tree.branches.count;
    profread_node *nodes = pool_allocate(&copy->rank->pool, count, sizeof *nodes);
    for (uint32_t i = count; i-- > 0;) {
        const struct branch *branch = call_tree_branch(&copy->tree, i);
        const struct tally *tally = &copy->tree.tallies.rows.items[i];
        const struct name *name = study_name(copy->study, branch->name);
        profread_node *node = &nodes[i];
        node->name = kept(copy->rank, name->text);
        node->group = kept(copy->rank, name->group);
        node->calls = tally->calls;
        node->exclusive_s = tally->exclusive_s;
        node->inclusive_s = tally->inclusive_s;
        copy_counts(copy, i, node);
        if (branch->parent != NO_INDEX) {
            node->parent = &nodes[branch->parent];
            node->next_sibling = node->parent->first_child;
            node->parent->first_child = node;
        }
    }
    add_bytes(copy, thread_call_tree(thread), nodes);
    return count ? nodes : NULL;
}

static profread_rank *copy_rank(struct study *study, const struct profile *profile)
{
    profread_rank *rank = allocate(1, sizeof *rank);
    rank->host = kept(rank, study_host(study, profile->process.host));
    rank->status = kept(rank, profile_status(profile, &rank->pool));
    rank->wall_s = profile_seconds(profile, profile->process.wall_ticks);
    for (size_t i = 0; i < profile->attributes.pairs.count; i++) {
        const struct attribute *pair = &profile->attributes.pairs.items[i];
        LIST_APPEND(rank->attributes.pairs,
                    (struct attribute){kept(rank, pair->key), kept(rank, pair->value)});
    }
    for (size_t i = 0; i < profile->counters.count; i++)
        LIST_APPEND(rank->counters,
                    kept(rank, map_key(&study->run.catalog.counters, profile->counters.items[i])));

    struct copy copy = {.study = study, .profile = profile, .rank = rank};
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        LIST_APPEND(rank->threads, (profread_thread){(int)thread->number, kept(rank, thread->name),
                                                     copy_tree(&copy, thread)});
    }
    call_tree_free(&copy.tree);
    return rank;
}

struct request {
    profread_run *run;
    int rank;
};

static void *open_rank(void *argument)
{
    const struct request *request = argument;
    profread_run *run = request->run;
    if (!reader_has_rank(run, request->rank))
        return NULL;
    struct member *member = run_member(&run->study.run, request->rank);
    const struct profile *profile = member ? run_read(&run->study.run, member) : NULL;
    if (!profile)
        return refuse("%s holds no intact profile of rank %d", run->path, request->rank);
    for (size_t i = 0; i < profile->notes.count; i++)
        messages_add(&run->messages, SEVERITY_WARNING, "%s", profile->notes.items[i]);
    profread_rank *rank = copy_rank(&run->study, profile);
    if (profile->process.status != STATUS_COMPLETE)
        messages_add(&run->messages, SEVERITY_WARNING, "rank %d did not complete: %s",
                     request->rank, rank->status);
    return rank;
}

profread_rank *profread_rank_open(profread_run *run, int rank)
{
    return run ? guarded(open_rank, &(struct request){run, rank}) : refuse_null();
}

void profread_rank_close(profread_rank *rank)
{
    if (!rank)
        return;
    free(rank->attributes.pairs.items);
    free(rank->counters.items);
    free(rank->threads.items);
    map_clear(&rank->texts);
    pool_free(&rank->pool);
    free(rank);
}

/* A function that gives a field of a handle, which may be NULL. */
#define GETTER(type, handle, name, field, otherwise)                                               \
    type profread_##name(const profread_##handle *(handle))                                        \
    {                                                                                              \
        return (handle) ? (handle)->field : (otherwise);                                           \
    }

GETTER(const char *, rank, rank_host, host, NULL)
GETTER(const char *, rank, rank_status, status, NULL)
GETTER(double, rank, rank_wall_s, wall_s, NAN)
GETTER(size_t, rank, counter_count, counters.count, 0)
GETTER(size_t, rank, thread_count, threads.count, 0)
GETTER(int, thread, thread_number, number, 0)
GETTER(const char *, thread, thread_name, name, NULL)
GETTER(const profread_node *, thread, thread_root, root, NULL)
GETTER(const profread_node *, node, node_parent, parent, NULL)
GETTER(const profread_node *, node, node_first_child, first_child, NULL)
GETTER(const profread_node *, node, node_next_sibling, next_sibling, NULL)
GETTER(const char *, node, node_name, name, NULL)
GETTER(const char *, node, node_group, group, NULL)
GETTER(uint64_t, node, node_calls, calls, 0)
GETTER(double, node, node_exclusive_s, exclusive_s, NAN)
GETTER(double, node, node_inclusive_s, inclusive_s, NAN)
GETTER(uint64_t, node, node_bytes_sent, bytes_sent, 0)
GETTER(uint64_t, node, node_bytes_received, bytes_received, 0)

const char *profread_rank_key(const profread_rank *rank, size_t index)
{
    return rank && index < rank->attributes.pairs.count ? rank->attributes.pairs.items[index].key
                                                        : NULL;
}

const char *profread_rank_metadata(const profread_rank *rank, const char *key)
{
    return rank && key ? attributes_find(&rank->attributes, key) : NULL;
}

const char *profread_counter_name(const profread_rank *rank, size_t counter)
{
    return counter < profread_counter_count(rank) ? rank->counters.items[counter] : NULL;
}

const profread_thread *profread_thread_at(const profread_rank *rank, size_t index)
{
    return index < profread_thread_count(rank) ? &rank->threads.items[index] : NULL;
}

const profread_node *profread_node_next(const profread_node *node)
{
    if (node && node->first_child)
        return node->first_child;
    while (node && !node->next_sibling)
        node = node->parent;
    return profread_node_next_sibling(node);
}

double profread_node_exclusive_count(const profread_node *node, size_t counter)
{
    return node && counter < node->counter_count ? node->exclusive_counts[counter] : NAN;
}

double profread_node_inclusive_count(const profread_node *node, size_t counter)
{
    return node && counter < node->counter_count ? node->inclusive_counts[counter] : NAN;
}
