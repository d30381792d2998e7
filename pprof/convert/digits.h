/* Numbers in text formats, where printf would take most of the time. */
#ifndef PPROF_CONVERT_DIGITS_H
#define PPROF_CONVERT_DIGITS_H

#include <stdint.h>

#include "lib/base/buffer.h"

static inline void append_number(struct buffer *out, char before, int64_t number)
{
    char text[24], *end = text + sizeof text, *at = end;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--at = '-';
    *--at = before;
    buffer_append(out, at, (size_t)(end - at));
}

#endif
