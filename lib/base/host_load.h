/* How busy this host is. */
#ifndef BASE_HOST_LOAD_H
#define BASE_HOST_LOAD_H

#include <stdint.h>

/* All zeros if unknown. */
struct host_load {
    uint64_t busy_ticks, all_ticks;    /* of all CPUs, since the host started */
    uint64_t memory, available_memory; /* bytes */
};

struct host_load host_load(void);

#endif
