/* --source: compiles rewritten copies in place of the user's files. */
#ifndef PROFCC_SOURCE_H
#define PROFCC_SOURCE_H

#include "bin/profcc/job.h"

/* Returns the compiler's exit status. */
int source_compile(struct job *job);

#endif
