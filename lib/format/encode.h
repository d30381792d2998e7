/* Writes the values that chunk payloads are made of. */
#ifndef FORMAT_ENCODE_H
#define FORMAT_ENCODE_H

#include <stdint.h>

#include "lib/base/buffer.h"
#include "lib/format/format.h"

void encode_uint(struct buffer *out, uint64_t value);
void encode_uints(struct buffer *out, const uint64_t *values, size_t count);
void encode_int(struct buffer *out, int64_t value);
void encode_real(struct buffer *out, double value);
void encode_bytes(struct buffer *out, const void *bytes, size_t size);
void encode_text(struct buffer *out, const char *text);
void encode_pair(struct buffer *out, const char *key, const char *value);

/* Appends `content` as a section and empties it for the next one. */
void encode_section(struct buffer *out, enum section_kind kind, struct buffer *content);

#endif
