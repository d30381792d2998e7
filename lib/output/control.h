/* Carries out the commands of `pprof control`, on one of our own threads. */
#ifndef OUTPUT_CONTROL_H
#define OUTPUT_CONTROL_H

#include <stdbool.h>

/* Returns whether it was understood and done. */
bool control_obey(const char *command);

void control_answer_mailbox(void);

#endif
