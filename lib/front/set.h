/* What a wrapper set, built for one MPI, offers to the front library. */
#ifndef FRONT_SET_H
#define FRONT_SET_H

#include <stddef.h>

#include "lib/base/compiler.h"

typedef void any_function(void);

struct wrapper {
    const char *name;
    any_function *function;
    any_function **next; /* for the front to fill with what the wrapper is to call */
};

struct wrapper_set {
    const char *version;
    int unsupported_error;
    size_t count;
    const struct wrapper *wrappers; /* sorted by name */
};

#define WRAPPER_SET_SYMBOL "profmpi_wrapper_set"
extern const struct wrapper_set wrapper_set SHARED(wrapper_set);

#endif
