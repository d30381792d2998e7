/* Finds the program database's blocks in programs, libraries, objects, archives and runs. */
#ifndef PPROF_SOURCE_BLOCKS_H
#define PPROF_SOURCE_BLOCKS_H

#include "lib/base/buffer.h"
#include "pprof/symbols/symbols.h"
#include "pprof/util/messages.h"

/* Start with all zeros. Each distinct content is kept once, as a key. */
struct source_blocks {
    struct map units; /* records */
    struct map texts; /* of source files */
    struct map text_by_hash;
};

/* Returns how many intact blocks the file has, or -1 with errno set. Reports damage. With a
 * module, a file of another build fails with ESTALE. */
long source_blocks_read(struct source_blocks *blocks, const char *path,
                        const struct module_identity *module, struct messages *messages);

void source_blocks_add_text(struct source_blocks *blocks, const void *text, size_t size);
void source_blocks_encode(const struct source_blocks *blocks, struct buffer *out);
void source_blocks_free(struct source_blocks *blocks);

#endif
