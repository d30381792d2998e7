/* Gathers one thread's rows from its files or elements. */
#ifndef PPROF_IMPORT_TAU_THREAD_H
#define PPROF_IMPORT_TAU_THREAD_H

#include "pprof/import/tau_source.h"
#include "pprof/import/tau_table.h"

/* All zeros at first; kept from one thread to the next. */
struct tau_thread {
    struct tau_table table;       /* with a column for each metric of the source */
    bool lacks[TAU_METRIC_LIMIT]; /* no row has a value in that column */
    struct tau_table other;
    struct tau_storage storage, other_storage;
    struct tau_definitions definitions;
};

/* Fills the table from these parts, which have one place. False if no row is intact. */
bool tau_thread_read(struct tau_thread *thread, const struct tau_source *source,
                     const struct tau_part *parts, size_t count, struct messages *messages);
void tau_thread_free(struct tau_thread *thread);

#endif
