/* A process that profrun started writes a run even if it measured nothing, unless a descendant
 * wrote one, as when it is a shell script around the real program. */
#ifndef OUTPUT_LINEAGE_H
#define OUTPUT_LINEAGE_H

#include <stdbool.h>

#include "lib/base/compiler.h"

/* profrun ends STARTED_VARIABLE with ":" and this, for 0. A process that has measurements writes
 * its own number over that in place, which is safe beside other threads, for its children to see.
 */
#define STARTED_OWNER_FORMAT "%010ld"
#define STARTED_OWNER_SIZE 10

enum lineage {
    LINEAGE_NO_PROFRUN,
    LINEAGE_STARTED,
    LINEAGE_DESCENDANT,
};

enum lineage lineage(void) SHARED(lineage);
void lineage_report_run(void);
bool lineage_has_run(void) SHARED(lineage_has_run);

/* Whether a measured program started this one, as a JVM starts jspawnhelper and MPI its daemons.
 * Only MPI or the API earns a helper a run, which would otherwise hide the program's as the newest.
 */
bool lineage_is_helper(void);

/* Makes helpers of the children to come. A small launcher may exec the real program, but what an
 * MPI program execs is a helper too. */
void lineage_claim(bool also_after_exec);

#endif
