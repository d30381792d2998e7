/* What a trace records of the process's clock. */
#ifndef TRACE_CLOCK_H
#define TRACE_CLOCK_H

#include "lib/base/compiler.h"

/* The same in all processes that read one clock. */
uint64_t trace_clock_identity(void) SHARED(trace_clock_identity);
void trace_add_clock_sample(uint64_t own, uint64_t reference, uint64_t error)
    SHARED(trace_add_clock_sample);

#endif
