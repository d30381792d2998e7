/* Waiting between two refreshes, with an ear for the key that quits. */
#ifndef PPROF_CMD_KEYBOARD_H
#define PPROF_CMD_KEYBOARD_H

#include <stdbool.h>

/* Returns false if `q` was pressed. Reads keys only if `listens`, and then only from a terminal. */
bool keyboard_wait(double seconds, bool listens);

#endif
