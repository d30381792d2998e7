/* pprof's code is written for a process of its own. Behind this guard it runs in another's: one
 * thread at a time, in the C locale, silently, and without exiting. */
#ifndef READER_GUARD_H
#define READER_GUARD_H

#include "lib/base/compiler.h"
#include "pprof/util/messages.h"

/* Returns what `work` does. Once memory has run out that is NULL, since the jump out of pprof's
 * code may have left its locks held and its lists half changed. */
void *guarded(void *(*work)(void *argument), void *argument);

/* These set the thread's error, and return NULL. */
void *refuse(const char *format, ...) PRINTF_LIKE(1);
void *refuse_with(const struct messages *messages);

/* For a NULL handle, which keeps the error that caused it. */
void *refuse_null(void);

#endif
