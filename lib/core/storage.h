/* The memory behind all arenas. It starts out anonymous, and then becomes a mapping of a file in
 * the host's own storage: the image, which outlives the process. */
#ifndef CORE_STORAGE_H
#define CORE_STORAGE_H

#include <stdbool.h>

#include "lib/base/compiler.h"

/* Zeroed, in whole cache lines so that two threads never share one; or NULL. Keeps errno. */
char *storage_take(size_t size) SHARED(storage_take);

/* Before any other thread uses the database. The file has no name yet, so that a process that
 * never measures leaves nothing; where the system cannot do that it is `spare_path`. These two
 * fail with errno set. */
bool storage_move_to_file(const char *folder, const char *spare_path);
bool storage_name_file(const char *path);
bool storage_has_file(void);
void storage_remove_file(void);

/* Closes the one that it keeps, for a write that may find the program has used up all others. */
void storage_free_descriptor(void);

/* Why the image had to be given up as the database grew, as an errno; or 0. */
int storage_failure(void);

/* For a forked child, which must not write to its parent's database. */
void storage_make_private(void);

#endif
