/* Numbers as streams and sections hold them: seven bits to a byte, the lowest first. */
#ifndef FORMAT_NUMBERS_H
#define FORMAT_NUMBERS_H

#include "lib/base/compiler.h"

/* Returns its end. */
ALWAYS_INLINE unsigned char *put_uint(unsigned char *at, uint64_t value)
{
    for (; UNLIKELY(value >= 0x80); value >>= 7)
        *at++ = (unsigned char)(value | 0x80);
    *at = (unsigned char)value;
    return at + 1;
}

/* With the sign as the lowest bit, so that small negative numbers are short too. */
ALWAYS_INLINE uint64_t folded(int64_t value)
{
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

#endif
