#include "lib/interpose/file_sums.h"

#include <pthread.h>
#include <string.h>

#include "lib/base/hash.h"
#include "lib/core/threads.h"
#include "lib/core/traffic.h"

/* Bounds the memory of a job that keeps making new names. */
#define MOST_FILES 20000

/* Spares each call the core's lock and look-up. */
struct known_operation {
    struct file_operation *operation;
    struct known_operation *next;
};

struct file {
    const char *name;
    struct known_operation *_Atomic operations;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct lookup by_name;
static struct file other_files = {.name = "(other files)"};

static struct file *find_or_add_file(const char *name)
{
    struct file *file;
    uint64_t hash = hash_text(name);
    for (size_t probe = 0; (file = lookup_next(&by_name, hash, &probe));)
        if (strcmp(file->name, name) == 0)
            return file;
    if (by_name.count >= MOST_FILES)
        return &other_files;

    file = arena_allocate(&arena, sizeof *file);
    const char *copy = arena_copy_text(&arena, name);
    if (!file || !copy || !lookup_add(&by_name, &arena, hash, file))
        return NULL;
    file->name = copy;
    return file;
}

struct file *file_named(const char *name)
{
    struct aside aside = step_aside();
    pthread_mutex_lock(&lock);
    struct file *file = find_or_add_file(name);
    pthread_mutex_unlock(&lock);
    step_back(aside);
    return file;
}

static struct file_operation *add_operation(struct file *file, const struct name *routine)
{
    struct aside aside = step_aside();
    struct file_operation *operation = file_operation_for(file->name, routine);
    pthread_mutex_lock(&lock);
    struct known_operation *known = operation ? arena_allocate(&arena, sizeof *known) : NULL;
    if (known) {
        *known = (struct known_operation){operation, file->operations};
        file->operations = known;
    }
    pthread_mutex_unlock(&lock);
    step_back(aside);
    return operation;
}

static struct file_operation *operation_of(struct file *file, const struct name *routine)
{
    for (const struct known_operation *known = file->operations; known; known = known->next)
        if (known->operation->routine == routine)
            return known->operation;
    return add_operation(file, routine);
}

void file_count_call(struct file *file, const struct name *routine, uint64_t ticks, uint64_t bytes)
{
    struct file_operation *operation = operation_of(file, routine);
    if (!operation)
        return;
    operation->calls++;
    operation->ticks += ticks;
    operation->bytes += bytes;
}
