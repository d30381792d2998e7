/* What CSV and JSON share. */
#ifndef PPROF_RENDER_DATA_H
#define PPROF_RENDER_DATA_H

#include "pprof/render/render.h"

/* A cell's number, with as many digits as it takes to read back the same value. */
void data_append_number(struct buffer *out, const struct cell *cell);

struct path_step {
    const struct path *path;
    size_t end;
};

/* Spells out paths. Each row of a deep tree repeats most of the one before, so only the rest is
 * spelt anew. Start with the first two fields set; good for one block. */
struct path_speller {
    const char *separator;
    void (*append_name)(struct buffer *out, const char *name);
    struct buffer text;
    LIST(struct path_step) steps;
};

/* As CSV has them, with arrows. */
struct path_speller path_speller_for_text(const struct table *table);

const char *path_spell(struct path_speller *speller, const struct path *path);
void path_speller_free(struct path_speller *speller);

#endif
