/* Carries one catalog into another, so that sums made under the first can join those of the second.
 */
#ifndef PPROF_MODEL_RENUMBERING_H
#define PPROF_MODEL_RENUMBERING_H

#include "pprof/model/catalog.h"

/* The new number for each old one. All zeros is empty. */
struct renumbering {
    LIST(uint32_t) names, modules, sites, counters, hosts;
};

void catalog_encode(const struct catalog *catalog, struct buffer *out);

/* Adds what is new in its order of arrival, as reading the same ranks would. */
void catalog_merge(struct catalog *catalog, struct cursor *in, struct renumbering *numbers);

/* The counters alone. */
void catalog_encode_counters(const struct catalog *catalog, struct buffer *out);
void catalog_merge_counters(struct catalog *catalog, struct cursor *in,
                            struct renumbering *numbers);

/* Takes a list of sites that encode_bytes() wrote. free() the result. */
uint32_t *renumbered_frames(const struct renumbering *numbers, struct cursor *in, size_t *count);
void renumbering_free(struct renumbering *numbers);

#endif
