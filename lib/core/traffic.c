#include "lib/core/traffic.h"

#include <pthread.h>
#include <string.h>

#include "lib/base/hash.h"
#include "lib/core/notes.h"
#include "lib/core/root.h"
#include "lib/core/threads.h"
#include "lib/format/format.h"

static struct communicator no_communicator;
struct flow no_flow = {.key = {.communicator = &no_communicator, .rank = INT32_MIN}};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct communicator *spare_communicators;
static struct communicator *last_listed;
static struct lookup file_operations;

struct communicator *communicator_new(void)
{
    pthread_mutex_lock(&lock);
    struct communicator *communicator = spare_communicators;
    if (communicator)
        spare_communicators = communicator->next;
    else
        communicator = arena_allocate(&arena, sizeof *communicator);
    if (communicator) {
        communicator->references = 1;
        communicator->children = communicator->collectives = 0;
        communicator->name[0] = '\0';
        communicator->next = NULL;
    }
    pthread_mutex_unlock(&lock);
    if (!communicator)
        note_out_of_memory();
    return communicator;
}

void communicator_hold(struct communicator *communicator)
{
    pthread_mutex_lock(&lock);
    communicator->references++;
    pthread_mutex_unlock(&lock);
}

void communicator_release(struct communicator *communicator)
{
    pthread_mutex_lock(&lock);
    if (--communicator->references == 0 && !communicator->row_plus_one) {
        communicator->next = spare_communicators;
        spare_communicators = communicator;
    }
    pthread_mutex_unlock(&lock);
}

void communicator_rename(struct communicator *communicator, const char *name)
{
    pthread_mutex_lock(&lock);
    copy_shared_text(communicator->name, name, sizeof communicator->name);
    pthread_mutex_unlock(&lock);
}

void communicator_list(struct communicator *communicator)
{
    pthread_mutex_lock(&lock);
    if (!communicator->row_plus_one) {
        communicator->row_plus_one = last_listed ? last_listed->row_plus_one + 1 : 1;
        *(last_listed ? &last_listed->next : &database()->communicators) = communicator;
        last_listed = communicator;
    }
    pthread_mutex_unlock(&lock);
}

static uint64_t flow_hash(struct flow_key key)
{
    uint64_t peer_and_tag = (uint64_t)(uint32_t)key.rank << 32 | (uint32_t)key.tag;
    return hash_mix(hash_mix((uintptr_t)key.communicator, key.size_class), peer_and_tag);
}

static struct flow *find_exactly(const struct thread_traffic *traffic, struct flow_key key)
{
    struct flow *flow;
    uint64_t hash = flow_hash(key);
    for (size_t probe = 0; (flow = lookup_next(&traffic->flows, hash, &probe));)
        if (flow->key.communicator == key.communicator && flow->key.rank == key.rank &&
            flow->key.tag == key.tag && flow->key.size_class == key.size_class)
            return flow;
    return NULL;
}

struct flow *flow_find(struct flow_key key)
{
    const struct thread_traffic *traffic = LOAD(this_thread->traffic);
    if (!traffic)
        return NULL;
    struct flow *flow = find_exactly(traffic, key);
    if (flow || traffic->flows.count < MOST_DETAILED_FLOWS)
        return flow;
    key.tag = TAG_NOT_KEPT;
    return find_exactly(traffic, key);
}

static struct flow *add_flow(struct thread *thread, struct flow_key key, int world_rank)
{
    if (!thread->traffic)
        thread->traffic = arena_allocate(&thread->arena, sizeof(struct thread_traffic));
    struct thread_traffic *traffic = thread->traffic;
    if (!traffic)
        return NULL;
    if (traffic->flows.count >= MOST_DETAILED_FLOWS)
        key.tag = TAG_NOT_KEPT;
    if (traffic->flows.count >= 2 * MOST_DETAILED_FLOWS) {
        key.communicator = &no_communicator;
        key.rank = world_rank;
    }
    struct flow *flow = find_exactly(traffic, key);
    if (flow)
        return flow;

    if (key.tag == TAG_NOT_KEPT)
        note("a thread sent more than %d combinations of peer, tag, communicator and length; "
             "further ones are counted without their %s",
             MOST_DETAILED_FLOWS, key.communicator == &no_communicator ? "communicator" : "tag");
    flow = arena_allocate(&thread->arena, sizeof *flow);
    if (!flow || !lookup_add(&traffic->flows, &thread->arena, flow_hash(key), flow))
        return NULL;
    if (key.communicator != &no_communicator)
        communicator_list(key.communicator);
    flow->key = key;
    flow->world_rank = world_rank;
    flow->shortest = UINT64_MAX;
    flow->next = traffic->newest;
    traffic->newest = flow;
    return flow;
}

struct flow *flow_add(struct flow_key key, int world_rank)
{
    if (this_thread == &ignored_thread)
        return &no_flow;
    struct aside aside = step_aside();
    struct flow *flow = add_flow(aside.thread, key, world_rank);
    if (!flow)
        note_out_of_memory();
    step_back(aside);
    return flow ? flow : &no_flow;
}

static struct file_operation *find_or_add_operation(const char *file, const struct name *routine)
{
    struct file_operation *operation;
    uint64_t hash = hash_mix(hash_text(file), routine->row);
    for (size_t probe = 0; (operation = lookup_next(&file_operations, hash, &probe));)
        if (operation->routine == routine && strcmp(operation->file, file) == 0)
            return operation;

    operation = arena_allocate(&arena, sizeof *operation);
    const char *copy = arena_copy_text(&arena, file);
    if (!operation || !copy || !lookup_add(&file_operations, &arena, hash, operation))
        return NULL;
    operation->file = copy;
    operation->routine = routine;
    operation->next = database()->file_operations;
    database()->file_operations = operation;
    return operation;
}

struct file_operation *file_operation_for(const char *file, const struct name *routine)
{
    pthread_mutex_lock(&lock);
    struct file_operation *operation = find_or_add_operation(file, routine);
    pthread_mutex_unlock(&lock);
    if (!operation)
        note_out_of_memory();
    return operation;
}
