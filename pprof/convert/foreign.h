/* Other tools' traces. One is converted into a temporary run of our own, which reports then read.
 */
#ifndef PPROF_CONVERT_FOREIGN_H
#define PPROF_CONVERT_FOREIGN_H

#include "pprof/util/messages.h"

/* A fact of such a run: "OTF2" or "Paraver". */
#define FACT_CONVERTED_FROM "converted_from"

/* A fact of a native export: the ranks that were chosen for it. */
#define FACT_EXCERPT_RANKS "excerpt_ranks"

/* In either case. */
bool has_extension(const char *path, const char *extension);

/* Whether the path is a file with the name of an OTF2 anchor or a Paraver trace. */
bool foreign_is_at(const char *path);

/* The trace that a .pcf file or a name without suffix means, or the newest in a folder; or NULL. */
const char *foreign_find(const char *path, struct pool *pool, struct messages *messages);

/* The folder of the converted run, or NULL with an error. */
const char *foreign_convert(const char *path, struct pool *pool, struct messages *messages);
void foreign_discard(const char *folder);

/* From now on, a conversion serves every later opening of its path, and lasts until the exit. */
void foreign_keep_conversions(void);

#endif
