/* Where the agent listens, and the secret that clients must know. */
#ifndef OUTPUT_LISTENER_H
#define OUTPUT_LISTENER_H

#include <stdbool.h>

#include "lib/format/monitor.h"

#define ANNOUNCEMENT_SIZE 128

/* `text` is an IP address, an interface or "all". Returns a socket that never blocks, and "HOST
 * PORT" for clients; or -1 with a warning. */
int listener_open(const char *text, char announcement[ANNOUNCEMENT_SIZE]);

/* Reads the run's token, which the first to ask makes. False with a warning. */
bool token_fetch(char token[TOKEN_LENGTH + 1], const char *folder);

#endif
