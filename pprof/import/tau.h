/* TAU's profiles as a run: each rank becomes the payload of a profile chunk. See docs/tau.md. */
#ifndef PPROF_IMPORT_TAU_H
#define PPROF_IMPORT_TAU_H

#include "lib/base/buffer.h"
#include "pprof/util/messages.h"

/* Does the path mean TAU's profiles? It may be a folder that holds them, one of their files, or
 * what precedes ".NODE.CONTEXT.THREAD" in their paths. */
bool tau_is_at(const char *path);

/* Where the ranks are. Nothing changes it once it is open, so threads may share it. */
struct tau_source;

/* NULL, with an error, if there is no rank to read. */
struct tau_source *tau_open(const char *path, struct messages *messages);
void tau_close(struct tau_source *source);

/* The ranks that left anything, in order. */
size_t tau_member_count(const struct tau_source *source);
uint32_t tau_member_rank(const struct tau_source *source, size_t member);

/* The payload of a run chunk. */
const struct buffer *tau_facts(const struct tau_source *source);

/* Memory that serves one rank after another. Each thread needs its own. */
struct tau_reader;

struct tau_reader *tau_reader_new(const struct tau_source *source);
void tau_reader_free(struct tau_reader *reader);

/* The member's profile, which lasts until the reader's next, or NULL if none of it is intact.
 * Changes only the reader and the messages. */
const struct buffer *tau_read(struct tau_reader *reader, size_t member, struct messages *messages);

#endif
