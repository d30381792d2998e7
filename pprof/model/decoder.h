/* Turns the payload of a profile chunk into a profile, trusting none of it. */
#ifndef PPROF_MODEL_DECODER_H
#define PPROF_MODEL_DECODER_H

#include "pprof/model/profile.h"
#include "pprof/model/tree.h"
#include "pprof/util/wire.h"

/* Start with only `catalog` set. One decoder serves all ranks of a run. */
struct decoder {
    struct catalog *catalog;
    struct profile *profile;
    LIST(uint32_t) names; /* the catalog's number for each row */
    struct buffer names_section;
    struct map name_rows; /* a row's bytes, to a struct name_row */
    LIST(uint32_t) modules;
    struct map thread_numbers; /* numbered like the profile's threads */
    unsigned sections_seen;
    struct tree_scratch scratch;
};

/* False if the payload breaks the format. */
bool decoder_read(struct decoder *decoder, struct cursor payload, struct profile *profile);
void decoder_free(struct decoder *decoder);

/* Each name that has been read, with its text as the runtime wrote it. */
void decoder_visit_names(const struct decoder *decoder,
                         void (*visit)(void *state, uint32_t name, struct cursor text),
                         void *state);

#endif
