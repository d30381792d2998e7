/* The index of a set of TAU's files. */
#ifndef PPROF_IMPORT_TAU_SOURCE_H
#define PPROF_IMPORT_TAU_SOURCE_H

#include "pprof/import/span.h"
#include "pprof/import/tau.h"

#define TAU_METRIC_LIMIT 64
#define TAU_PART_LIMIT ((size_t)1 << 30) /* bytes */

struct tau_metric {
    const char *name;
    uint32_t id; /* its number in the XML, or that of its folder */
    bool is_time;
};

enum tau_part_kind {
    TAU_TEXT, /* a whole file: one metric of one thread */
    TAU_XML_THREAD,
    TAU_XML_DEFINITIONS,
    TAU_XML_PROFILE,
};

struct tau_place {
    int32_t node; /* -1 if the process never learnt its rank */
    uint32_t context, thread;
};

/* A file, or an element of one, that belongs to one thread. */
struct tau_part {
    struct tau_place place;
    enum tau_part_kind kind;
    uint32_t metric; /* of a text: the metric's id */
    const char *path;
    uint64_t offset, size; /* of an element */
};

struct tau_definition {
    struct span name, groups;
};

/* What the numbers in the XML's rows stand for. */
struct tau_definitions {
    struct map timers, events; /* an id to a struct tau_definition */
    struct pool pool;
};

struct tau_source {
    LIST(struct tau_part) parts; /* by place, and then in the order to read them */
    LIST(size_t) members;        /* where each rank's parts start, and one more for the end */
    /* The first gives the times, if it is one. All others are counters. */
    LIST(struct tau_metric) metrics;
    struct tau_definitions shared;
    uint64_t started_us, ended_us; /* of the first rank; 0 if unknown */
    const char *host;              /* of the first rank */
    struct buffer facts;
    struct pool pool;
};

/* Adds the parts and metrics that the path means, in any order. False, with an error. */
bool tau_find_files(struct tau_source *source, const char *path, struct messages *messages);

/* Past the limit, warns and is false. */
bool tau_add_metric(struct tau_source *source, struct span name, uint32_t id,
                    struct messages *messages);

/* Where the metric is in the source's list, or NO_INDEX. */
uint32_t tau_column_of(const struct tau_source *source, uint32_t id);

/* Takes "NODE.CONTEXT.THREAD". */
bool tau_take_place(struct span *text, struct tau_place *place);

/* Memory for a part's text. All zeros is empty; free() the bytes. */
struct tau_storage {
    char *bytes;
    size_t capacity;
};

/* Reads at most `most` bytes of the part. Returns NULL, or why it cannot be read. Lines that end in
 * a carriage return alone get a line feed instead. */
const char *tau_load(const struct tau_part *part, size_t most, struct tau_storage *storage,
                     struct span *text);

#endif
