/* The functions that have automatic timers, whichever way they got them. */
#ifndef CORE_FUNCTIONS_H
#define CORE_FUNCTIONS_H

#include "lib/base/compiler.h"
#include "lib/core/names.h"
#include "lib/format/function_rules.h"

struct function_source {
    const char *name; /* readable or mangled */
    const char *file; /* this and the rest may be NULL or 0 */
    unsigned line;
    const char *library;
    const char *group; /* GROUP_FUNCTION unless given */
};

/* What the database keeps of a function that was called or skipped. */
struct function_record {
    struct function_record *_Atomic next;
    struct name *_Atomic name; /* NULL until it is called */
    const char *_Atomic skipped_name, *_Atomic reason;
    const char *file, *library;
    uint32_t line;
    _Atomic bool is_throttled;
};

/* All that has one name and file, such as the copies of an inline function. Never freed. */
struct function {
    _Atomic bool is_off; /* it has proved too short */
    struct function_source source;
    _Atomic uint64_t calls, ticks; /* as far as the threads have told */
    struct function_record *record;
    struct function *next_in_bucket;
};

/* Stands for all that the selection leaves out. It is off. */
extern struct function unselected_function SHARED(unselected_function);

/* Set where timed functions alone do not earn the process a run. */
extern HIDDEN bool functions_are_incidental;

/* The process's selection; never NULL. */
const struct function_rules *function_rules(void) SHARED(function_rules);

/* Whether anything in the settings looks at names, so that they must be readable. */
bool functions_are_filtered(void);
enum verdict function_judge(const struct function_facts *facts);

enum choice_outcome {
    CHOICE_NEVER_MADE,
    CHOICE_KEPT_NONE,
    CHOICE_KEPT_SOME,
};

enum choice_outcome function_choice_outcome(void);

/* Copies the texts, and does not ask the selection. NULL without memory. */
struct function *function_define(const struct function_source *source) SHARED(function_define);

/* Lists it in the run as not timed. `reason` completes "it is not timed because ...". */
void function_skip(struct function *function, const char *reason) SHARED(function_skip);

/* The name of its timer, which says where it is from if it has namesakes. Inside step_aside. */
const struct name *function_timer_name(struct function *function);

/* Adds finished calls, and switches the function off if it is tiny and hot. */
void function_review(struct function *function, uint64_t calls, uint64_t ticks);

/* For functions that have no frame on the native stack. The token is NULL if nothing was started.
 * Leaving also ends the automatic timers inside, and ignores a token that is not open. */
const void *function_enter(struct function *function) SHARED(function_enter);
void function_leave(const void *token) SHARED(function_leave);

#endif
