/* The readers of other tools' traces. Each opens the builder, or leaves an error. */
#ifndef PPROF_CONVERT_IMPORTS_H
#define PPROF_CONVERT_IMPORTS_H

#include "pprof/convert/builder.h"

void import_otf2(struct builder *builder);
void import_paraver(struct builder *builder);

#endif
