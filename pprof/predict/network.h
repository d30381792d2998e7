/* What messages and collectives cost on a machine. */
#ifndef PPROF_PREDICT_NETWORK_H
#define PPROF_PREDICT_NETWORK_H

#include "pprof/predict/preview.h"

/* Several of something, each with lanes that carry one message at a time. */
struct lanes {
    size_t width; /* 0 for no limit */
    double *free_at;
};

struct network {
    const struct preview *preview;
    struct link_terms links[REACH_COUNT];
    struct collective_model collectives[FAMILY_COUNT];
    uint32_t *hosts; /* of each process, numbered from 0 */
    size_t host_count;
    uint32_t *hosts_of_party; /* how many */
    struct lanes from_rank, from_host, to_host, buses;
    struct pool pool;
};

/* One that costs nothing, with the ranks placed as described. A list must have every rank. */
void network_open(struct network *network, const struct preview *preview,
                  const struct machine_description *machine);
void network_close(struct network *network);

static inline enum reach network_reach(const struct network *network, uint32_t from, uint32_t to)
{
    return network->hosts[from] == network->hosts[to] ? REACH_INSIDE : REACH_BETWEEN;
}

static inline enum reach network_party_reach(const struct network *network, uint32_t party)
{
    return network->hosts_of_party[party] > 1 ? REACH_BETWEEN : REACH_INSIDE;
}

static inline bool network_uses(const struct network *network, enum reach reach)
{
    return reach == REACH_BETWEEN ? network->host_count > 1
                                  : network->host_count < network->preview->trace->processes.count;
}

static inline double link_occupancy(const struct link_terms *link, uint64_t bytes)
{
    return (double)bytes * link->per_byte[length_class(bytes)];
}

/* When a message between two processes arrives. It occupies the links on its way. */
double network_carry(struct network *network, uint32_t from, uint32_t to, uint64_t bytes,
                     double start);

/* `bytes` is the most that any member sends or receives. */
double network_collective(const struct network *network, enum collective_family family,
                          uint32_t party, uint64_t bytes);

#endif
