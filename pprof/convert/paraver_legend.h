/* The numbers that an export to Paraver gives to names, and the .pcf and .row files that list them.
 */
#ifndef PPROF_CONVERT_PARAVER_LEGEND_H
#define PPROF_CONVERT_PARAVER_LEGEND_H

#include "pprof/convert/excerpt.h"
#include "pprof/convert/paraver_types.h"
#include "pprof/export/output_file.h"

struct timer_code {
    int64_t type, value;
    enum paraver_state state; /* inside it; STATE_RUNNING leaves the caller's */
};

/* Start with `excerpt` set. */
struct legend {
    struct excerpt *excerpt;
    LIST(struct timer_code) timers; /* by name; type 0 if it has not come up */
    struct map texts;               /* each is numbered from 1 */
    struct map values;              /* each is a type, from TYPE_FIRST_VALUE */
    struct map counters;            /* each is a type, from TYPE_FIRST_EXPORTED_COUNTER */
    struct map hosts;
};

/* For a name of the catalog. */
struct timer_code legend_timer(struct legend *legend, uint32_t number);

/* Numbered from 1, as a node of the machine. */
uint32_t legend_host(struct legend *legend, uint32_t rank);

/* How many threads each rank has, at least 1. free() it. */
uint32_t *threads_of_ranks(const struct excerpt *excerpt);

void legend_write_pcf(const struct legend *legend, struct output_file *output);
void legend_write_rows(const struct legend *legend, struct output_file *output);
void legend_free(struct legend *legend);

#endif
