/* Names functions from their debugging information entries. */
#ifndef PPROF_SYMBOLS_ENTRY_NAMES_H
#define PPROF_SYMBOLS_ENTRY_NAMES_H

#include "pprof/symbols/debug_info.h"

/* Gathered from an entry, its abstract origin and its declaration. Texts may be NULL. */
struct declaration {
    struct entry entry; /* the last of these, which stands inside its namespace or class */
    const char *name;
    const char *symbol; /* the linkage name, or else the name */
    unsigned tag;
    bool is_external;
};

struct declaration declaration_of(struct entry entry);

/* With its namespaces, classes or Fortran module; NULL if it has no name. */
const char *declaration_full_name(const struct declaration *declaration);

#endif
