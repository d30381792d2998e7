#ifndef BIN_PRELOAD_H
#define BIN_PRELOAD_H

#include "lib/base/settings.h"

/* Sets up the environment so that the next exec loads the profiler. If that cannot work it says
 * why, and the program runs unprofiled. */
void preload_prepare(const char *program, const struct settings *settings);

#endif
