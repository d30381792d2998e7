#include "pprof/util/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/spelling.h"

void messages_add(struct messages *messages, enum severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        map_index(&messages->texts[severity], format, strlen(format));
        return;
    }
    map_index(&messages->texts[severity], text, (size_t)length);
    free(text);
}

void messages_join(struct messages *messages, const struct messages *added)
{
    for (size_t severity = 0; severity < SEVERITY_COUNT; severity++) {
        const struct map *texts = &added->texts[severity];
        for (size_t i = 0; i < texts->count; i++)
            map_index(&messages->texts[severity], map_key(texts, i), texts->entries[i].size);
    }
}

void messages_clear(struct messages *messages)
{
    for (size_t i = 0; i < SEVERITY_COUNT; i++)
        map_clear(&messages->texts[i]);
}

bool messages_tell_of_damage(const struct messages *messages)
{
    return messages->texts[SEVERITY_DAMAGE].count || messages->texts[SEVERITY_LOSS].count;
}

void suggestion_consider(struct suggestion *suggestion, const char *valid)
{
    size_t length = strlen(suggestion->word);
    size_t distance = spelling_distance(suggestion->word, valid);
    bool close = distance <= 1 + length / 4 ||
                 (length >= 3 && strncmp(suggestion->word, valid, length) == 0);
    if (close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = valid;
        suggestion->distance = distance;
    }
}
