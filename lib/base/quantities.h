/* Times, sizes and ranks as people write them in settings, whatever the locale. */
#ifndef BASE_QUANTITIES_H
#define BASE_QUANTITIES_H

#include <stdint.h>

#include "lib/base/buffer.h"

struct unit_name {
    const char *name; /* NULL ends a table */
    uint64_t worth;
};

/* Of nanoseconds and of bytes. Without a unit a time is in seconds, and a size in bytes. */
extern const struct unit_name duration_units[], size_units[];

bool quantity_parse(const char *text, const struct unit_name *units, uint64_t *value);
void quantity_format(struct buffer *text, const struct unit_name *units, uint64_t value);

/* 1 or 0 for a list such as "0-3,8", and -1 if it is malformed. */
int rank_list_has(const char *list, int rank);

#endif
