/* Return addresses as module and offset, cached for each thread. */
#ifndef CORE_SITES_H
#define CORE_SITES_H

#include "lib/core/database.h"
#include "lib/core/modules.h"

/* A timer that has a site. */
struct placed_node {
    struct node node;
    struct location site;
};

struct location site_locate(struct thread *thread, const void *address);

#endif
