/* What a run says of the functions with automatic timers, beside their times. */
#ifndef PPROF_MODEL_FUNCTIONS_H
#define PPROF_MODEL_FUNCTIONS_H

#include "pprof/model/catalog.h"

/* Of all ranks that have been read. The texts are empty where nothing is known. */
struct function_info {
    const char *file, *library;
    const char *reason; /* why it, or one of its copies, could not be timed */
    uint32_t line;
    bool was_timed, was_throttled;
};

/* The rows of a profile's section, whose names are put into the catalog's style. */
void catalog_read_functions(struct catalog *catalog, struct cursor *in);

void catalog_encode_functions(const struct catalog *catalog, struct buffer *out);
void catalog_merge_functions(struct catalog *catalog, struct cursor *in);

/* NULL unless the name is that of an automatic timer. */
const struct function_info *catalog_function(const struct catalog *catalog, uint32_t name);

/* What -a adds to its name: " [file:line]", or else its library. */
const char *function_suffix(const struct function_info *info, struct pool *pool);

#endif
