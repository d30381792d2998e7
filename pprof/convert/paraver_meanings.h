/* What a Paraver trace's event types, values and states are in our terms. */
#ifndef PPROF_CONVERT_PARAVER_MEANINGS_H
#define PPROF_CONVERT_PARAVER_MEANINGS_H

#include "pprof/convert/paraver_records.h"
#include "pprof/convert/routines.h"

enum type_role {
    ROLE_IGNORED,
    ROLE_MPI,
    ROLE_NESTING, /* a value enters a timer, and 0 leaves the innermost */
    ROLE_PHASE,   /* a value ends the one before */
    ROLE_DETAIL,  /* of the MPI call */
    ROLE_COUNTER, /* its change since the last reading */
    ROLE_VALUE,
    ROLE_FIELD,
};

struct type_meaning {
    enum type_role role;
    const char *name;
    const char *group;
    double scale;
    uint32_t number; /* among the types that have come up */
};

struct timer_meaning {
    uint32_t name; /* the writer's */
    struct routine routine;
    bool is_known;
};

struct meanings {
    const struct paraver_trace *trace;
    struct map types, timers;
    struct pool pool;
};

struct meanings meanings_of(const struct paraver_trace *trace);
void meanings_free(struct meanings *meanings);

/* Valid until the next call. */
const struct type_meaning *meaning_of_type(struct meanings *meanings, int64_t type);
struct timer_meaning meaning_of_value(struct meanings *meanings, int64_t type, int64_t value);
uint32_t name_of_state(struct meanings *meanings, int64_t state);

#endif
