/* From the end of MPI_Init to the start of MPI_Finalize. A process that exits inside it has not
 * finalised MPI. */
#ifndef OUTPUT_SPAN_H
#define OUTPUT_SPAN_H

#include <stdbool.h>

#include "lib/base/compiler.h"

void span_begins(void) SHARED(span_begins);
void span_ends(void) SHARED(span_ends);
bool span_has_begun(void);
bool span_is_open(void);

#endif
