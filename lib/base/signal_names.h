/* The signals that end a process unless it handles them. */
#ifndef BASE_SIGNAL_NAMES_H
#define BASE_SIGNAL_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* "SIGTERM"; "a signal" for any other than these. */
const char *signal_name(int64_t signal);
bool signal_is_fatal(int64_t signal);

/* Whether the program's own fault raises it. */
bool signal_is_crash(int64_t signal);

#endif
