#ifndef BIN_PRELOAD_H
#define BIN_PRELOAD_H

#include "lib/base/settings.h"

/* Sets up the environment so that the next exec loads the profiler. If that cannot work it says
 * why, and the program runs unprofiled. Returns the command to run in place of `words`. */
char **preload_prepare(char **words, const struct settings *settings);

void prepend_to_variable(const char *variable, const char *entry, const char *separator);

#endif
