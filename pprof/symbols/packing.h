/* Reads what is packed in a run, and replaces its symbols file. */
#ifndef PPROF_SYMBOLS_PACKING_H
#define PPROF_SYMBOLS_PACKING_H

#include "pprof/symbols/answers.h"

struct packed_state {
    size_t sources;
    size_t missing_sources;
    bool is_damaged;
};

/* Adds the run's answers to the store. */
struct packed_state packing_read(const char *run_folder, struct answer_store *store);

/* Merges the store with what the run holds by now, and writes what is new. Fails with errno set. */
bool packing_write(const char *run_folder, struct answer_store *store, bool with_sources,
                   struct packed_state *state);

#endif
