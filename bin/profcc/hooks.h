/* --functions: the compiler calls the library at each function's entry and exit. */
#ifndef PROFCC_HOOKS_H
#define PROFCC_HOOKS_H

#include "bin/profcc/job.h"

#define HOOKS_OPTION "-finstrument-functions"

/* Adds the options to the job. True if the compiler is clang, which has none to leave files out. */
bool hooks_prepare(struct job *job);

/* For clang. Returns its exit status. */
int hooks_compile_through_ir(struct job *job);

#endif
