/* Counters that the program advances itself. In a profile they follow the measured ones. */
#ifndef FEATURES_COUNTERS_SOFTWARE_H
#define FEATURES_COUNTERS_SOFTWARE_H

#include "lib/core/database.h"

#define MOST_SOFTWARE_COUNTERS 16

/* Charges the thread's current node. */
void software_counter_add(struct thread *thread, const char *name, int64_t amount);

int software_counter_count(void);
const char *software_counter_name(int counter);
int64_t software_counter_value(const struct node *node, int counter);

#endif
