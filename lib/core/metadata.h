/* What the program says about its run. */
#ifndef CORE_METADATA_H
#define CORE_METADATA_H

#include "lib/base/buffer.h"

#define MOST_METADATA 1000

/* Replaces an earlier text for the key. */
void metadata_set(const char *key, const char *text);

/* Appends rows of the attributes section. */
void metadata_encode(struct buffer *rows);

#endif
