/* Finds out, without a message, whether some ranks of a job on one host are not profiled. Our
 * collectives would wait for those for ever. */
#ifndef MPI_PRESENCE_H
#define MPI_PRESENCE_H

#include <stdbool.h>

/* Before MPI_Init, which no rank leaves until all on its host have entered it. */
void presence_announce(void);

/* After MPI_Init. All profiled ranks get the same answer; false when it cannot be known. */
bool presence_is_partial(void);

/* Once every rank has asked. */
void presence_withdraw(void);

#endif
