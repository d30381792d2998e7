/* What one walk over a unit's entries finds: its functions, what is inlined into them, their calls,
 * and what each is declared in. */
#ifndef PPROF_SYMBOLS_OUTLINE_H
#define PPROF_SYMBOLS_OUTLINE_H

#include "pprof/symbols/code_ranges.h"
#include "pprof/symbols/line_table.h"

#define NO_SCOPE SIZE_MAX

/* A function's own code, or a copy of a function inlined into another scope. */
struct scope {
    uint64_t entry;
    uint64_t origin;             /* the abstract entry of which a function is an instance, or 0 */
    size_t caller;               /* the scope that it is inlined into, or NO_SCOPE */
    struct source_position call; /* where in the caller */
    const char *name;            /* NULL until asked for */
};

struct call_site {
    uint64_t address; /* within the instruction */
    uint64_t entry;
    size_t function; /* a scope that is not inlined */
};

struct nesting {
    uint64_t entry;
    uint64_t container; /* a namespace, class, module or function */
};

struct outline {
    LIST(struct scope) scopes; /* each after its caller */
    struct range_map by_address;
    LIST(struct call_site) calls; /* by address */
    LIST(struct call_site) tail_calls;
    LIST(struct nesting) nestings; /* by entry */
};

void outline_read(struct outline *outline, Dwarf_Debug debug, Dwarf_Die unit_root,
                  const struct range_origin *origin);
void outline_free(struct outline *outline);

/* The innermost scope at the address, or NO_SCOPE. */
size_t outline_scope_at(const struct outline *outline, uint64_t address);

/* The function that a scope is part of. */
size_t outline_function_of(const struct outline *outline, size_t scope);

/* These give an entry's offset, or 0. */
uint64_t outline_call_returning_to(const struct outline *outline, uint64_t return_address);
uint64_t outline_container_of(const struct outline *outline, uint64_t entry);

#endif
