/* How the names of C++ timers are shown. Timers whose names come out equal are added up. */
#ifndef PPROF_MODEL_TIMER_NAMES_H
#define PPROF_MODEL_TIMER_NAMES_H

#include "lib/format/decode.h"
#include "pprof/util/memory.h"

enum name_style {
    NAMES_FULL,
    NAMES_SHORT,  /* no result type or parameters */
    NAMES_MERGED, /* no template arguments either */
};

/* A quick test that spares most names the work. */
bool timer_name_may_change(struct cursor text, enum name_style style);

const char *timer_name_shown(const char *name, enum name_style style, struct pool *pool);

#endif
