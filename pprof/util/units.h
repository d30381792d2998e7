/* Quantities as people read them. pprof never leaves the C locale for numbers. */
#ifndef PPROF_UTIL_UNITS_H
#define PPROF_UTIL_UNITS_H

#include <stdint.h>

/* Returned by value, so that a call can stand in an argument list. */
struct readable {
    char text[48];
};

struct readable readable_seconds(double seconds); /* 1.25 ms */
struct readable readable_bytes(double bytes);     /* 1.50 KiB */
struct readable readable_count(uint64_t count);   /* 12,345 */
struct readable readable_prefixed(double amount); /* 12.3 M */
struct readable readable_share(double share);     /* 12.5% */

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
