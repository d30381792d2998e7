/* The functions that have automatic timers, whichever way they got them. */
#ifndef CORE_FUNCTIONS_H
#define CORE_FUNCTIONS_H

#include "lib/core/names.h"
#include "lib/format/function_rules.h"

struct function_source {
    const char *name; /* readable or mangled */
    const char *file; /* this and the rest may be NULL or 0 */
    unsigned line;
    const char *library;
    const char *group; /* GROUP_FUNCTION unless given */
};

/* All that has one name and file, such as the copies of an inline function. Never freed. */
struct function {
    _Atomic bool is_off; /* it has proved too short */
    struct function_source source;
    _Atomic uint64_t calls, ticks; /* as far as the threads have told */
    struct function_record *_Atomic record;
    struct function *next_namesake;
    bool has_namesake;
};

/* The process's selection; never NULL. */
const struct function_rules *function_rules(void) SHARED(function_rules);

/* Copies the texts, and does not ask the selection. NULL without memory. */
struct function *function_define(const struct function_source *source) SHARED(function_define);

/* Lists it in the run as not timed. `reason` completes "it is not timed because ...". */
void function_skip(struct function *function, const char *reason) SHARED(function_skip);

/* For functions that have no frame on the native stack. The token is NULL if nothing was started.
 * Leaving also ends the automatic timers inside, and ignores a token that is not open. */
const void *function_enter(struct function *function) SHARED(function_enter);
void function_leave(const void *token) SHARED(function_leave);

#endif
