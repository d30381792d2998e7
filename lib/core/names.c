#include "lib/core/names.h"

#include <pthread.h>
#include <string.h>

#include "lib/base/hash.h"
#include "lib/core/lookup.h"
#include "lib/core/root.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct lookup by_text;
static struct name *last;

static struct name *add(const char *text, const char *group, size_t room)
{
    size_t size = strlen(text) + 1, group_size = strlen(group) + 1;
    struct name *name = arena_allocate(&arena, sizeof *name + size + room + group_size);
    if (!name)
        return NULL;
    memcpy(name->text, text, size);
    name->group = memcpy(name->text + size + room, group, group_size);
    name->row = last ? last->row + 1 : 0;
    *(last ? &last->next : &database()->names) = name;
    return last = name;
}

static struct name *find_or_add(const char *text, const char *group, uint64_t hash)
{
    struct name *name;
    for (size_t probe = 0; (name = lookup_next(&by_text, hash, &probe));)
        if (strcmp(name->text, text) == 0 && strcmp(name->group, group) == 0)
            return name;
    name = add(text, group, 0);
    return name && lookup_add(&by_text, &arena, hash, name) ? name : NULL;
}

const struct name *name_intern(const char *text, const char *group)
{
    uint64_t hash = hash_text(text);
    pthread_mutex_lock(&lock);
    const struct name *name = find_or_add(text, group, hash);
    pthread_mutex_unlock(&lock);
    return name;
}

struct name *name_add(const char *text, const char *group, size_t room)
{
    pthread_mutex_lock(&lock);
    struct name *name = add(text, group, room);
    pthread_mutex_unlock(&lock);
    return name;
}
