/* Goes through the user's part of the syntax tree, adding timers and records. */
#ifndef REWRITE_WALK_H
#define REWRITE_WALK_H

#include "bin/rewrite/records.h"

void walk_unit(struct unit *unit, struct records *records);

#endif
