/* Counters that the program advances itself. In a profile they follow the measured ones. */
#ifndef FEATURES_COUNTERS_SOFTWARE_H
#define FEATURES_COUNTERS_SOFTWARE_H

#include "lib/core/database.h"

/* Charges the thread's current node. */
void software_counter_add(struct thread *thread, const char *name, int64_t amount);

#endif
