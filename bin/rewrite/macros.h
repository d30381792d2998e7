/* Where macros are used, and what they may do to text that we add. */
#ifndef REWRITE_MACROS_H
#define REWRITE_MACROS_H

#include "bin/rewrite/unit.h"

void macros_collect(struct unit *unit);

/* Where the use of a macro that starts at the offset ends; 0 if none starts there. */
unsigned expansion_end(const struct file *file, unsigned offset);

/* Whether a macro among these tokens turns its argument into a string, or uses one that does. */
bool macros_may_quote(struct unit *unit, const struct file *file, size_t first, size_t end);

#endif
