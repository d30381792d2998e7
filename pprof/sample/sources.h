/* The source files of a run's samples, by line. */
#ifndef PPROF_SAMPLE_SOURCES_H
#define PPROF_SAMPLE_SOURCES_H

#include "pprof/analysis/study.h"

/* Start with only `study` set. */
struct sources {
    struct study *study;
    struct map files;
    struct pool pool;
};

/* Without its ending, and with blanks for tabs. NULL past the end, or if the file cannot be read,
 * which leaves a note. `module` is the path of the binary that it was compiled into. */
const char *sources_line(struct sources *sources, const char *file, unsigned line,
                         const char *module);
void sources_free(struct sources *sources);

#endif
