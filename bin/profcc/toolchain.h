/* The compiler that we stand in for, and the tree that we are part of. */
#ifndef PROFCC_TOOLCHAIN_H
#define PROFCC_TOOLCHAIN_H

#include "bin/profcc/line.h"

/* Names the compiler while it runs. */
#define NESTING_VARIABLE "PROFCC_INSIDE"

struct toolchain {
    const char *prefix;       /* holds bin, include and lib */
    struct word_list command; /* the compiler */
    bool is_named;            /* by the user, so that nothing is known about it */
    const char *mpi;          /* the set whose wrapper it is, or NULL */
};

/* What the compiler says of itself, under the options of one command line. */
struct dialect {
    bool is_known; /* it answered */
    bool is_clang;
    const char *standard;            /* as -std names it; or NULL */
    const char *openmp;              /* the value of _OPENMP, or NULL */
    struct word_list system_folders; /* those of MPI too, in the order of the search */
};

/* Ends the process if the request names no compiler. */
void toolchain_choose(struct toolchain *toolchain, const struct request *request);

/* Whether the compiler adds an MPI by itself. */
bool toolchain_has_mpi(const struct toolchain *toolchain);

/* The library for a link, as -l names it. */
const char *toolchain_library(const struct toolchain *toolchain, const struct line *line);

/* Asks once for each language. */
const struct dialect *toolchain_dialect(const struct toolchain *toolchain, const struct line *line,
                                        enum language language);

#endif
