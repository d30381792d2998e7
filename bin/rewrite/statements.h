/* Puts a loop or another statement into a block with a timer. */
#ifndef REWRITE_STATEMENTS_H
#define REWRITE_STATEMENTS_H

#include "bin/rewrite/routine.h"

bool is_loop(CXCursor cursor);

/* Whether it stands where a statement does, unlike a condition or an operand. */
bool is_in_statement_position(struct unit *unit, CXCursor cursor, CXCursor parent);

/* Returns NULL, or why it cannot be timed. */
const char *statement_time(struct unit *unit, const struct routine *routine, CXCursor statement,
                           CXCursor parent, const char *name);

#endif
