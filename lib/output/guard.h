/* Sees to it that the profile outlives the process: the image, the keeper and the signals. */
#ifndef OUTPUT_GUARD_H
#define OUTPUT_GUARD_H

/* For a process that is exiting, and may not have started measuring before. */
void guard_forgo(void);

#endif
