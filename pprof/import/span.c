#include "pprof/import/span.h"

#include <stdlib.h>

/* Below these limits the digits and the power of ten are exact, so their quotient is rounded once.
 */
#define MOST_DIGITS 19
#define LARGEST_EXACT (UINT64_C(1) << 53)

const char *span_find(struct span span, const char *text)
{
    /* The texts sought are short and start rarely, so memmem's tables would not pay. */
    for (; span.at < span.end && (span.at = memchr(span.at, *text, span_size(span))); span.at++) {
        struct span rest = span;
        if (span_take(&rest, text))
            return span.at;
    }
    return NULL;
}

struct span span_split(struct span *rest, const char *separator)
{
    const char *found = span_find(*rest, separator);
    struct span first = {rest->at, found ? found : rest->end};
    rest->at = found ? found + strlen(separator) : rest->end;
    return first;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool take_unusual_real(struct span *span, double *value)
{
    char text[64];
    size_t size = 0;
    for (; span->at < span->end && !is_space(*span->at); span->at++) {
        if (size + 1 == sizeof text || *span->at == 'x' || *span->at == 'X')
            return false;
        text[size++] = (char)(*span->at == ',' ? '.' : *span->at);
    }
    text[size] = '\0';
    char *end;
    *value = strtod(text, &end);
    return size > 0 && end == text + size;
}

bool span_take_real(struct span *span, double *value)
{
    static const double powers[MOST_DIGITS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                               1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                               1e14, 1e15, 1e16, 1e17, 1e18};
    while (span->at < span->end && is_space(*span->at))
        span->at++;
    const char *at = span->at;
    uint64_t digits = 0;
    for (; at < span->end && is_digit(*at); at++)
        digits = 10 * digits + (uint64_t)(*at - '0');
    size_t whole = (size_t)(at - span->at), decimals = 0;
    if (at < span->end && *at == '.')
        for (at++; at < span->end && is_digit(*at); at++, decimals++)
            digits = 10 * digits + (uint64_t)(*at - '0');
    if (whole == 0 || whole + decimals > MOST_DIGITS || digits > LARGEST_EXACT ||
        (at < span->end && !is_space(*at)))
        return take_unusual_real(span, value);
    *value = decimals ? (double)(int64_t)digits / powers[decimals] : (double)(int64_t)digits;
    span->at = at;
    return true;
}

bool span_take_count(struct span *span, uint64_t *count)
{
    double value;
    if (!span_take_real(span, &value) || !(value >= 0 && value < 0x1p63))
        return false;
    *count = (uint64_t)(int64_t)value;
    *count += value - (double)(int64_t)*count >= 0.5;
    return true;
}

bool span_take_index(struct span *span, uint32_t *index)
{
    const char *start = span->at;
    uint64_t value = 0;
    for (; span->at < span->end && is_digit(*span->at) && value <= INT32_MAX; span->at++)
        value = 10 * value + (uint64_t)(*span->at - '0');
    *index = (uint32_t)value;
    return span->at > start && value <= INT32_MAX;
}
