#include "lib/core/metadata.h"

#include <pthread.h>
#include <string.h>

#include "lib/core/arena.h"
#include "lib/core/names.h"
#include "lib/core/notes.h"
#include "lib/core/root.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;

static bool set_text(struct metadata_entry *entry, const char *text)
{
    size_t size = strlen(text) + 1, capacity = entry->spare_capacity;
    char *place = size <= capacity ? entry->spare : arena_allocate(&arena, capacity = 2 * size);
    if (!place)
        return false;
    copy_shared_text(place, text, size);
    entry->spare = entry->text;
    entry->spare_capacity = entry->text_capacity;
    entry->text = place;
    entry->text_capacity = capacity;
    return true;
}

static bool add_entry(struct metadata_entry *_Atomic *end, const char *key, const char *text)
{
    struct metadata_entry *entry = arena_allocate(&arena, sizeof *entry);
    if (!entry || !(entry->key = arena_copy_text(&arena, key)) || !set_text(entry, text))
        return false;
    *end = entry;
    return true;
}

void metadata_set(const char *key, const char *text)
{
    pthread_mutex_lock(&lock);
    struct metadata_entry *_Atomic *link = &database()->metadata;
    size_t count = 0;
    for (; *link && strcmp((*link)->key, key) != 0; link = &(*link)->next)
        count++;
    bool fits = count < MOST_METADATA && strlen(key) + strlen(text) <= LONGEST_NAME;
    bool stored = fits && (*link ? set_text(*link, text) : add_entry(link, key, text));
    pthread_mutex_unlock(&lock);
    if (!fits)
        note("metadata is limited to %d keys, each of %d bytes with its text; more is dropped",
             MOST_METADATA, LONGEST_NAME);
    else if (!stored)
        note_out_of_memory();
}
