/* What pprof has to say beside a report. Any layer may add to it; only the command prints it. */
#ifndef PPROF_UTIL_MESSAGES_H
#define PPROF_UTIL_MESSAGES_H

#include <stdbool.h>

#include "pprof/util/map.h"

enum severity {
    SEVERITY_ERROR,  /* no report can be made */
    SEVERITY_DAMAGE, /* a file is not intact; fails --strict */
    SEVERITY_LOSS,   /* ranks are missing; fails --strict */
    SEVERITY_WARNING,
    SEVERITY_NOTE,
    SEVERITY_HINT, /* on usage; shown even beside an error */
    SEVERITY_COUNT,
};

/* All zeros is empty. Each distinct text is kept once. */
struct messages {
    struct map texts[SEVERITY_COUNT];
};

void messages_add(struct messages *messages, enum severity severity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void messages_join(struct messages *messages, const struct messages *added);
void messages_clear(struct messages *messages);

/* Whether a file was not intact, or ranks were missing. */
bool messages_tell_of_damage(const struct messages *messages);

/* Records an error and is false, for `return FAIL(...)`. */
#define FAIL(messages, ...) (messages_add(messages, SEVERITY_ERROR, __VA_ARGS__), false)

/* Finds the valid word that a misspelt one is closest to. Start with only `word` set. */
struct suggestion {
    const char *word;
    const char *best; /* NULL while nothing is close */
    size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *valid);

#endif
