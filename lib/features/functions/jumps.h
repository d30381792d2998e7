/* Ends automatic timers at the moment when a longjmp or an exception ends their functions, and
 * keeps those of coroutines apart. Without this they end at the next call of a timed function. */
#ifndef FUNCTIONS_JUMPS_H
#define FUNCTIONS_JUMPS_H

#include <link.h>

#include "lib/base/compiler.h"

void jumps_watch(const struct dl_phdr_info *module) SHARED(jumps_watch);

#endif
