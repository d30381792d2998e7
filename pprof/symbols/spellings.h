/* How compilers spell the names of functions. */
#ifndef PPROF_SYMBOLS_SPELLINGS_H
#define PPROF_SYMBOLS_SPELLINGS_H

#include <stdbool.h>

#include "pprof/util/memory.h"

bool is_mangled(const char *symbol);

/* As the programmer knows it: demangled, and without a suffix such as ".cold" or ".isra.0". */
const char *readable_name(const char *symbol, struct pool *pool);

/* Whether a demangled signature is that of a function with this unqualified name. */
bool is_signature_of(const char *signature, const char *name);

bool is_mpi_symbol(const char *symbol);

/* Whether the symbol is the C name `routine`, or that routine in another MPI binding. */
bool is_spelling_of(const char *symbol, const char *routine);

/* Whether it belongs to the C, C++ or Fortran runtime, which never passes a call on to MPI. */
bool is_language_runtime(const char *symbol);

#endif
