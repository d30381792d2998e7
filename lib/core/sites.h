/* Return addresses as module and offset, cached for each thread. */
#ifndef CORE_SITES_H
#define CORE_SITES_H

#include "lib/core/database.h"
#include "lib/core/modules.h"
#include "lib/format/encode.h"

struct location site_locate(struct thread *thread, const void *address);

static inline void location_encode(struct buffer *rows, struct location location)
{
    encode_uint(rows, location.module ? location.module->row + 1 : 0);
    encode_uint(rows, location.offset);
}

#endif
