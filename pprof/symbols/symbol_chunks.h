/* Answers as the symbol chunks of docs/format.md. */
#ifndef PPROF_SYMBOLS_SYMBOL_CHUNKS_H
#define PPROF_SYMBOLS_SYMBOL_CHUNKS_H

#include "lib/format/chunk.h"
#include "pprof/symbols/answers.h"

/* Takes the answers that are better than the store's. Returns false for a malformed payload. */
bool symbol_chunk_read(struct answer_store *store, struct cursor payload);

/* Appends a chunk for each module that has answers worth keeping. */
void symbol_chunks_write(const struct answer_store *store, struct buffer *out);

#endif
