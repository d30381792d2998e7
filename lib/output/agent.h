/* The thread behind --monitor, which serves snapshots and commands over TCP. For the keeper. */
#ifndef OUTPUT_AGENT_H
#define OUTPUT_AGENT_H

#include <stdbool.h>

/* Starts it once it is wanted and the run has a folder. Returns whether there is news of it for a
 * checkpoint to announce. */
bool agent_keep_up(void);
bool agent_is_running(void);
void agent_stop(void);

#endif
