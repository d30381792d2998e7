/* Makes the copies include each other, as the originals did. */
#ifndef REWRITE_INCLUDES_H
#define REWRITE_INCLUDES_H

#include "bin/rewrite/unit.h"

/* Gives each of the user's files its spelling, and either a copy or an obstacle. */
void includes_redirect(struct unit *unit);

#endif
