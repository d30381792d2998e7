/* A timer around a call of the C library. */
#ifndef INTERPOSE_TIMED_CALL_H
#define INTERPOSE_TIMED_CALL_H

#include <pthread.h>
#include <stdbool.h>

#include "lib/core/names.h"

enum call_kind {
    CALL_CREATES_THREAD,
    CALL_WAITS,
    CALL_USES_FILE,
};

/* Must be a local variable of the wrapper. */
struct timed_call {
    bool is_timed;
    const struct name *routine; /* NULL if the call has no node of its own */
    struct _pthread_cleanup_buffer on_unwind;
};

/* Starts the timer if `wanted`, unless measuring is off or paused. `name` must be a literal. The
 * timer also ends if the call is left by cancellation or longjmp. Both keep errno. */
void timed_call_begin(struct timed_call *call, bool wanted, enum call_kind kind, const char *name);
void timed_call_end(struct timed_call *call);

bool is_timed_call(const struct name *name);

#endif
