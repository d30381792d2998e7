/* Sorts any number of records in bounded memory, with the help of a temporary file. */
#ifndef PPROF_CONVERT_SORTER_H
#define PPROF_CONVERT_SORTER_H

#include "lib/base/buffer.h"
#include "lib/format/decode.h"
#include "pprof/util/memory.h"

/* Records with equal keys stay in the order in which they came. */
struct sort_key {
    uint64_t major, minor;
};

struct sort_entry {
    struct sort_key key;
    uint32_t offset, size;
};

/* All zeros is empty. */
struct sorter {
    LIST(struct sort_entry) entries;
    struct buffer bytes;
    size_t next;
    LIST(struct sorted_run) runs;
    LIST(uint32_t) heap; /* of runs */
    int file;            /* if there are runs */
    int error;           /* of the first use of the file that failed */
};

void sorter_add(struct sorter *sorter, struct sort_key key, const void *bytes, size_t size);

/* Ends the adding, and goes to the first record. It may be called again. */
void sorter_rewind(struct sorter *sorter);

/* False at the end. The record lasts until the next call, and is not aligned. */
bool sorter_next(struct sorter *sorter, struct sort_key *key, struct cursor *record);

/* Leaves the sorter empty. Returns 0, or the errno of the failure that lost records. */
int sorter_clear(struct sorter *sorter);

#endif
