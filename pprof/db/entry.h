/* One run as the database keeps it. */
#ifndef PPROF_DB_ENTRY_H
#define PPROF_DB_ENTRY_H

#include "pprof/compare/figures.h"
#include "pprof/db/connection.h"

#define STATUS_TEXT_COMPLETE "complete"

/* The last of the groups of a timer that was switched off during the run. */
#define THROTTLED_GROUP "THROTTLED"

struct entry {
    struct study *study;
    const char *path; /* absolute */
    struct attributes facts;
    const char *identity; /* the same for any copy of the run; NULL while unknown */

    /* Set by entry_measure(). */
    const char *status;
    struct figures timers, heap;
};

/* This costs little, and gives the identity of a run that profmpi measured. */
void entry_open(struct entry *entry, struct study *study);
void entry_measure(struct entry *entry);
void entry_close(struct entry *entry);

/* Writes all of it into the row of `runs` with that id, and into the other tables. */
bool entry_store(const struct entry *entry, struct connection *connection, struct cell id);

#endif
