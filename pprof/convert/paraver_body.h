/* The records of an export to Paraver. */
#ifndef PPROF_CONVERT_PARAVER_BODY_H
#define PPROF_CONVERT_PARAVER_BODY_H

#include "pprof/convert/census.h"
#include "pprof/convert/paraver_legend.h"

/* Writes them in order of time. Returns 0, or the errno of a temporary file. */
int paraver_write_body(struct legend *legend, const struct census *census,
                       struct output_file *output);

#endif
