/* The attributes that TAU records about a process. */
#ifndef PPROF_IMPORT_TAU_METADATA_H
#define PPROF_IMPORT_TAU_METADATA_H

#include "lib/base/buffer.h"
#include "pprof/import/span.h"

enum tau_fact {
    TAU_HOST,
    TAU_EXECUTABLE,
    TAU_COMMAND,
    TAU_DIRECTORY,
    TAU_VERSION,
    TAU_FACT_COUNT
};

/* All zeros is empty. */
struct tau_metadata {
    struct buffer facts[TAU_FACT_COUNT];
    uint64_t pid, started_us, ended_us;
    struct buffer attributes; /* the content of a section of attributes */
    struct buffer key, value;
};

/* Replaces the content with the whole attributes in the text. It need not be well-formed XML. */
void tau_metadata_read(struct tau_metadata *metadata, struct span text);

/* Appends the rows of a run chunk. */
void tau_metadata_describe_run(const struct tau_metadata *metadata, uint32_t ranks,
                               struct buffer *facts);
void tau_metadata_free(struct tau_metadata *metadata);

#endif
