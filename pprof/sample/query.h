/* What the user asked of samples. */
#ifndef PPROF_SAMPLE_QUERY_H
#define PPROF_SAMPLE_QUERY_H

#include <stdbool.h>

struct sample_query {
    bool lines, tree, objects;
    bool inlined; /* calls count as functions of their own */
};

#endif
