/* Sums and lists that both the tables and the pages show. free() each result. */
#ifndef PPROF_SOURCE_DIGEST_H
#define PPROF_SOURCE_DIGEST_H

#include "pprof/source/subject.h"

struct source_sum {
    size_t routines;
    struct source_time time;
};

struct source_sum *source_sums_by_file(const struct source_subject *subject);
struct source_sum *source_sums_by_class(const struct source_subject *subject);

struct template_use {
    uint32_t routine, class; /* one is NO_INDEX */
    const char *instance;    /* NULL for a template that has none */
    struct source_time time;
    const char *name, *kind; /* these and the place are the template's */
    struct source_place place;
    bool is_first; /* of its template */
};

/* The instances that the database or the run knows, those of each template together. */
struct template_use *source_template_uses(const struct source_subject *subject, size_t *count);

#endif
