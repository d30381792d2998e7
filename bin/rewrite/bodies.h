/* Puts a timer at the start of each routine's body. */
#ifndef REWRITE_BODIES_H
#define REWRITE_BODIES_H

#include "bin/rewrite/routine.h"

#define NOT_SELECTED "the selection leaves it out"

/* One brace may open many bodies: in a macro, or in a header that is included several times. So
 * all are noted before any is edited. All zeros is empty. */
struct bodies {
    struct map braces;
};

void bodies_add(struct bodies *bodies, struct unit *unit, struct routine *routine);

/* For braces that open something else. */
void bodies_forbid(struct bodies *bodies, struct unit *unit, CXCursor cursor);

/* Gives each routine a timer, or a reason in `untimed`. */
void bodies_edit(struct bodies *bodies);

/* As the run-time library gets it: "solver.c:42". */
const char *place_literal(struct place place);

#endif
