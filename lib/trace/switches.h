/* Whether the process is being traced. Each change is logged with its time, and every thread
 * records it when it next takes a step. */
#ifndef TRACE_SWITCHES_H
#define TRACE_SWITCHES_H

#include "lib/core/selection.h"
#include "lib/format/monitor.h"

struct trace_switch {
    uint64_t wall;
    bool on;
    bool is_mark; /* and no change */
    char mark[LONGEST_OUTSIDE_MARK];
};

/* Fixed once the process has a trace. */
struct trace_plan {
    struct filter filter;
    const char *marks;
    uint64_t shortest_ticks;
    size_t block_size;
};

/* NULL until then. */
const struct trace_plan *trace_plan(void) SHARED(trace_plan);

/* These two return false if the job has no trace. */
bool trace_switch(bool on);
bool trace_mark_from_outside(const char *text);

/* Opens or closes the window of the settings, if that is due. Returns whether that is yet to come.
 */
bool trace_pass_time(void);

/* Counts a finished block against the size bound. One that was not written ends the trace. */
void trace_note_block(size_t size, bool was_written);

uint64_t trace_switch_count(void);

/* Gives the switch numbered `*next`, or the oldest that is still known, and steps past it. */
bool trace_next_switch(uint64_t *next, struct trace_switch *found);

#endif
