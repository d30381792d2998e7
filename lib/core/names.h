/* The names of timers and routines, each stored once in a process. */
#ifndef CORE_NAMES_H
#define CORE_NAMES_H

#include <stddef.h>
#include <stdint.h>

#define LONGEST_NAME 65535

struct name {
    const char *group;
    struct name *_Atomic next;
    uint32_t row;
    char text[];
};

/* NULL when memory has run out. */
const struct name *name_intern(const char *text, const char *group);

/* One that name_intern() never returns, with `room` more bytes for its text to grow into. */
struct name *name_add(const char *text, const char *group, size_t room);

#endif
