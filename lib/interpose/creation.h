/* Each of these libraries stands in for thread creation, to recognise the threads that MPI starts.
 */
#ifndef INTERPOSE_CREATION_H
#define INTERPOSE_CREATION_H

#include <stdbool.h>

/* Each library defines this for itself. */
extern const bool times_thread_creation;

#endif
