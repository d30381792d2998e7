#include "pprof/model/profile.h"

#include <inttypes.h>
#include <stdlib.h>

#include "pprof/util/wire.h"

void attributes_decode(struct attributes *attributes, struct cursor *rows, struct pool *pool)
{
    while (cursor_left(rows)) {
        struct attribute pair;
        pair.key = decode_text_into(pool, rows);
        pair.value = decode_text_into(pool, rows);
        LIST_APPEND(attributes->pairs, pair);
    }
}

const char *attributes_find(const struct attributes *attributes, const char *key)
{
    for (size_t i = 0; i < attributes->pairs.count; i++)
        if (strcmp(attributes->pairs.items[i].key, key) == 0)
            return attributes->pairs.items[i].value;
    return NULL;
}

const char *communicator_label(const struct communicator *communicator, struct pool *pool)
{
    if (*communicator->name)
        return communicator->name;
    const char *remote =
        communicator->remote_size ? pool_printf(pool, "+%" PRIu64, communicator->remote_size) : "";
    return pool_printf(pool, "%s of %" PRIu64 "%s",
                       *communicator->creator ? communicator->creator : "unnamed",
                       communicator->size, remote);
}

void profile_reset(struct profile *profile)
{
    profile->process = (struct process){0};
    profile->attributes.pairs.count = 0;
    profile->counters.count = 0;
    profile->threads.count = 0;
    profile->flows.count = 0;
    profile->communicators.count = 0;
    profile->io.count = 0;
    profile->stated_bytes.count = 0;
    profile->notes.count = 0;
    profile->has_callers = false;
    pool_free(&profile->pool);
}

void profile_free(struct profile *profile)
{
    free(profile->attributes.pairs.items);
    free(profile->counters.items);
    free(profile->threads.items);
    free(profile->flows.items);
    free(profile->communicators.items);
    free(profile->io.items);
    free(profile->stated_bytes.items);
    free(profile->notes.items);
    pool_free(&profile->pool);
}
