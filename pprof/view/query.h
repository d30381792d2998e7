/* What the user asked of `pprof view`. */
#ifndef PPROF_VIEW_QUERY_H
#define PPROF_VIEW_QUERY_H

#include <stdbool.h>

struct view_query {
    const char *port; /* NULL for any that is free */
    bool no_browser;
};

#endif
