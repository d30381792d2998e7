#include "lib/core/metadata.h"

#include <pthread.h>

#include "lib/core/names.h"
#include "lib/core/notes.h"
#include "lib/format/encode.h"

/* Recursive, for a signal handler that interrupts us and calls exit. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct entry {
    struct buffer key;
    struct buffer text;
} entries[MOST_METADATA];
static size_t entry_count;

void metadata_set(const char *key, const char *text)
{
    pthread_mutex_lock(&lock);
    struct entry *entry = entries;
    while (entry < entries + entry_count &&
           strcmp(buffer_text(&entry->key) + strlen(METADATA_PREFIX), key) != 0)
        entry++;
    bool fits = entry < entries + MOST_METADATA && strlen(key) + strlen(text) <= LONGEST_NAME;
    if (fits && entry == entries + entry_count) {
        buffer_printf(&entry->key, METADATA_PREFIX "%s", key);
        entry_count += !entry->key.failed;
    }
    if (fits) {
        buffer_clear(&entry->text);
        buffer_append_text(&entry->text, text);
    }
    pthread_mutex_unlock(&lock);
    if (!fits)
        note("metadata is limited to %d keys, each of %d bytes with its text; more is dropped",
             MOST_METADATA, LONGEST_NAME);
}

void metadata_encode(struct buffer *rows)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < entry_count; i++)
        encode_pair(rows, buffer_text(&entries[i].key), buffer_text(&entries[i].text));
    pthread_mutex_unlock(&lock);
}
