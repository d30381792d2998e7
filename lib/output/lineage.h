/* A process that profrun started writes a run even if it measured nothing, unless a descendant
 * wrote one, as when it is a shell script around the real program. */
#ifndef OUTPUT_LINEAGE_H
#define OUTPUT_LINEAGE_H

#include <stdbool.h>

#include "lib/base/compiler.h"

enum lineage {
    LINEAGE_NO_PROFRUN,
    LINEAGE_STARTED,
    LINEAGE_DESCENDANT,
};

enum lineage lineage(void) SHARED(lineage);
void lineage_report_run(void);
bool lineage_has_run(void) SHARED(lineage_has_run);

#endif
