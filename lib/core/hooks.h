/* What the core tells lib/output. Each is called inside step_aside. */
#ifndef CORE_HOOKS_H
#define CORE_HOOKS_H

#include <stdbool.h>

/* Once, with the settings read and before any thread has a tree. */
void hook_process_starts(void);

/* Once, when the main thread has its tree. */
void hook_process_started(void);

/* Once, when the program first starts a timer or calls MPI. */
void hook_first_measurement(void);

/* Rank 0's settings have arrived, or measuring has been given up. */
void hook_settings_changed(void);

/* Whether a measured program started this one, so that only MPI or the API earns it a run. */
bool hook_is_helper(void);

#endif
