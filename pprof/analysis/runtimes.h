/* Tells the program's own frames in a call stack from those of its runtimes and of the profiler. */
#ifndef PPROF_ANALYSIS_RUNTIMES_H
#define PPROF_ANALYSIS_RUNTIMES_H

#include "pprof/symbols/symbols.h"
#include "pprof/util/values.h"

/* These take a module's path. The profiler counts as a runtime. */
bool is_profiler(const char *path);
bool is_mpi_wrapper(const char *path);
bool is_runtime_module(const char *path);

/* Also the mathematical library, and the kernel's own for clocks. */
bool is_system_module(const char *path);

/* Nobody needs telling that the system's libraries have no lines. */
bool is_worth_a_note(const char *path);

/* Much of a language's runtime is compiled or linked into the program. */
bool is_runtime_function(const struct source_frame *frame);

/* Whether --skip names it or its module. */
bool is_skipped_function(const struct words *skip, const char *module, const char *function);

#endif
