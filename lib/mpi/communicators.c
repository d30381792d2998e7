#include "lib/mpi/communicators.h"

#include <pthread.h>
#include <stdlib.h>

#include "lib/base/hash.h"
#include "lib/format/format.h"
#include "lib/mpi/job.h"

#define CACHE_SIZE 256
#define RANKS_AT_ONCE 256
#define WORLD_IDENTITY 1
#define SELF_IDENTITY 2

/* How many communicators have been assembled from one list of members. */
struct member_list {
    uint64_t hash;
    uint64_t communicators;
    struct member_list *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* A record is an attribute, so that it goes with its communicator however that is freed. */
static int keyval = MPI_KEYVAL_INVALID;
static struct communicator *_Atomic cache[CACHE_SIZE];
static struct communicator *world, *self;
static struct member_list *member_lists;

static int forget(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)key, (void)unused;
    struct communicator *communicator = value;
    communicator->handle = 0;
    communicator_release(communicator);
    return MPI_SUCCESS;
}

static int our_keyval(void)
{
    pthread_mutex_lock(&lock);
    if (keyval == MPI_KEYVAL_INVALID)
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &keyval, NULL);
    int key = keyval;
    pthread_mutex_unlock(&lock);
    return key;
}

void communicators_stop(void)
{
    if (keyval != MPI_KEYVAL_INVALID)
        PMPI_Comm_free_keyval(&keyval);
    for (size_t i = 0; i < CACHE_SIZE; i++)
        cache[i] = NULL;
}

/* Replaces ranks of the group by world ranks. */
static void translate_in(MPI_Group group, int count, int *ranks)
{
    int translated[RANKS_AT_ONCE];
    MPI_Group world_group = job_world_group();
    bool known =
        world_group != MPI_GROUP_NULL &&
        PMPI_Group_translate_ranks(group, count, ranks, world_group, translated) == MPI_SUCCESS;
    for (int i = 0; i < count; i++)
        ranks[i] = known && translated[i] != MPI_UNDEFINED ? translated[i] : PEER_OUTSIDE_JOB;
    if (world_group != MPI_GROUP_NULL)
        PMPI_Group_free(&world_group);
}

static void translate(MPI_Comm comm, bool remote, int count, int *ranks)
{
    MPI_Group group;
    (remote ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    translate_in(group, count, ranks);
    PMPI_Group_free(&group);
}

int group_world_rank(MPI_Group group, int rank)
{
    translate_in(group, 1, &rank);
    return rank;
}

int communicator_world_rank(const struct communicator *communicator, MPI_Comm comm, int rank)
{
    if (!communicator->has_world_order)
        translate(comm, communicator->remote_size > 0, 1, &rank);
    return rank;
}

static uint64_t hash_group(MPI_Comm comm, bool remote, int size)
{
    uint64_t hash = 0;
    for (int first = 0; first < size; first += RANKS_AT_ONCE) {
        int ranks[RANKS_AT_ONCE],
            count = size - first < RANKS_AT_ONCE ? size - first : RANKS_AT_ONCE;
        for (int i = 0; i < count; i++)
            ranks[i] = first + i;
        translate(comm, remote, count, ranks);
        hash = hash_mix(hash, hash_bytes(ranks, (size_t)count * sizeof *ranks));
    }
    return hash;
}

/* Of the first `most` members of each group. A sum, so both sides of an intercommunicator agree. */
static uint64_t hash_members(const struct communicator *communicator, MPI_Comm comm, int most)
{
    int size = communicator->size, remote_size = communicator->remote_size;
    return hash_group(comm, false, size < most ? size : most) +
           hash_group(comm, true, remote_size < most ? remote_size : most);
}

static void read_name(struct communicator *communicator, MPI_Comm comm)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    PMPI_Comm_get_name(comm, name, &(int){0});
    communicator_rename(communicator, name);
}

static struct communicator *describe(const char *creator, MPI_Comm comm)
{
    struct communicator *communicator = communicator_new();
    if (!communicator)
        return NULL;
    int is_inter = 0;
    copy_shared_text(communicator->creator, creator, sizeof communicator->creator);
    communicator->has_world_order = comm == MPI_COMM_WORLD;
    communicator->remote_size = 0;
    PMPI_Comm_rank(comm, &communicator->rank);
    PMPI_Comm_size(comm, &communicator->size);
    PMPI_Comm_test_inter(comm, &is_inter);
    if (is_inter)
        PMPI_Comm_remote_size(comm, &communicator->remote_size);
    return communicator;
}

void communicator_attach(struct communicator *communicator, MPI_Comm comm)
{
    communicator->handle = (uintptr_t)comm;
    PMPI_Comm_set_attr(comm, our_keyval(), communicator);
}

/* One that we did not see being made: predefined, a spawned job's parent, or made through PMPI. */
static struct communicator *adopt(MPI_Comm comm)
{
    struct communicator *communicator = describe("", comm);
    if (!communicator)
        return NULL;
    communicator->identity =
        comm == MPI_COMM_WORLD
            ? WORLD_IDENTITY
            : hash_mix(hash_members(communicator, comm, INT32_MAX), SELF_IDENTITY);
    read_name(communicator, comm);
    communicator->handle = (uintptr_t)comm;
    return communicator;
}

static struct communicator *look_up(MPI_Comm comm)
{
    /* Two threads must not both adopt it, or one would free the other's record. */
    static pthread_mutex_t adopting = PTHREAD_MUTEX_INITIALIZER;
    struct communicator *communicator = NULL;
    pthread_mutex_lock(&adopting);
    if (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF) {
        struct communicator **predefined = comm == MPI_COMM_WORLD ? &world : &self;
        communicator = *predefined = *predefined ? *predefined : adopt(comm);
    } else {
        int found = 0;
        PMPI_Comm_get_attr(comm, our_keyval(), &communicator, &found);
        if (!found && (communicator = adopt(comm)))
            communicator_attach(communicator, comm);
    }
    pthread_mutex_unlock(&adopting);
    return communicator;
}

struct communicator *communicator_of(MPI_Comm comm)
{
    struct communicator *_Atomic *slot = &cache[hash_mix(0, (uintptr_t)comm) % CACHE_SIZE];
    struct communicator *communicator = *slot;
    if (UNLIKELY(!communicator || communicator->handle != (uintptr_t)comm))
        *slot = communicator = look_up(comm);
    return communicator;
}

/* All members make a parent's children in the same order. */
static uint64_t next_child_identity(struct communicator *parent)
{
    return hash_mix(hash_mix(0, parent->identity), ++parent->children);
}

void communicator_derived(const char *routine, MPI_Comm parent_comm, MPI_Comm comm)
{
    struct communicator *parent = communicator_of(parent_comm);
    uint64_t identity = parent ? next_child_identity(parent) : 0;
    struct communicator *child = comm == MPI_COMM_NULL ? NULL : describe(routine, comm);
    if (!child)
        return;
    /* The parts of one split differ in their first member. */
    child->identity = hash_mix(identity, hash_members(child, comm, 1));
    communicator_attach(child, comm);
}

struct communicator *communicator_plan_copy(const char *routine, MPI_Comm parent_comm)
{
    struct communicator *parent = communicator_of(parent_comm);
    struct communicator *copy = parent ? describe(routine, parent_comm) : NULL;
    if (copy)
        copy->identity = next_child_identity(parent);
    return copy;
}

static uint64_t count_assembly(uint64_t hash)
{
    pthread_mutex_lock(&lock);
    struct member_list *list = member_lists;
    while (list && list->hash != hash)
        list = list->next;
    if (!list && (list = malloc(sizeof *list))) {
        *list = (struct member_list){hash, 0, member_lists};
        member_lists = list;
    }
    uint64_t count = list ? ++list->communicators : 0;
    pthread_mutex_unlock(&lock);
    return count;
}

void communicator_assembled(const char *routine, MPI_Comm comm)
{
    struct communicator *communicator = comm == MPI_COMM_NULL ? NULL : describe(routine, comm);
    if (!communicator)
        return;
    uint64_t members = hash_members(communicator, comm, INT32_MAX);
    communicator->identity = hash_mix(members, SELF_IDENTITY + count_assembly(members));
    communicator_attach(communicator, comm);
}

void communicator_named(MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    if (communicator)
        read_name(communicator, comm);
}
