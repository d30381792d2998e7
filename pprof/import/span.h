/* A piece of a file's text, and the scanning that importers do on it. */
#ifndef PPROF_IMPORT_SPAN_H
#define PPROF_IMPORT_SPAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct span {
    const char *at, *end;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, text + strlen(text)};
}

static inline size_t span_size(struct span span)
{
    return (size_t)(span.end - span.at);
}

static inline bool span_equals(struct span a, struct span b)
{
    return span_size(a) == span_size(b) && memcmp(a.at, b.at, span_size(a)) == 0;
}

static inline bool span_is(struct span span, const char *text)
{
    return span_equals(span, span_of(text));
}

/* Drops the prefix if it is there. */
static inline bool span_take(struct span *span, const char *prefix)
{
    size_t size = strlen(prefix);
    bool found = span_size(*span) >= size && memcmp(span->at, prefix, size) == 0;
    span->at += found ? size : 0;
    return found;
}

static inline bool span_take_suffix(struct span *span, const char *suffix)
{
    size_t size = strlen(suffix);
    bool found = span_size(*span) >= size && memcmp(span->end - size, suffix, size) == 0;
    span->end -= found ? size : 0;
    return found;
}

static inline bool is_space(char character)
{
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
}

static inline struct span span_trim_end(struct span span)
{
    while (span.at < span.end && is_space(span.end[-1]))
        span.end--;
    return span;
}

static inline struct span span_trim(struct span span)
{
    while (span.at < span.end && is_space(*span.at))
        span.at++;
    return span_trim_end(span);
}

/* NULL if absent. */
const char *span_find(struct span span, const char *text);

/* Takes what precedes the separator, and drops the separator. Takes all if there is none. */
struct span span_split(struct span *rest, const char *separator);

/* Each of these takes blanks and then one number, which a blank or the end must follow. A comma
 * may stand for the point, as it does in the output of a program that has set its locale. */
bool span_take_real(struct span *span, double *value);
bool span_take_count(struct span *span, uint64_t *count);

/* Takes digits, whatever follows them. False if there are none, or their value passes INT32_MAX. */
bool span_take_index(struct span *span, uint32_t *index);

#endif
