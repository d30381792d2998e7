/* A binary as the measured process saw it. */
#ifndef PPROF_SYMBOLS_MODULE_IDENTITY_H
#define PPROF_SYMBOLS_MODULE_IDENTITY_H

#include "lib/base/buffer.h"
#include "lib/format/decode.h"
#include "pprof/util/memory.h"

struct module_identity {
    const char *path;
    const unsigned char *build_id;
    size_t build_id_size;
    uint64_t file_size;
    uint64_t modified_ns;
};

/* A module's row, as in docs/format.md. The decoded build id lies in the cursor's bytes. */
void module_identity_encode(const struct module_identity *module, struct buffer *out);
struct module_identity module_identity_decode(struct cursor *in, struct pool *pool);

#endif
