#include "pprof/predict/network.h"

#include <math.h>

/* Its usual algorithm. A tree passes the whole buffer on in each round; the rest move it once. */
static const struct {
    enum growth growth;
    bool forwards;
} usual[FAMILY_COUNT] = {
    [FAMILY_BARRIER] = {GROWTH_LOG, false},
    [FAMILY_BCAST] = {GROWTH_LOG, true},
    [FAMILY_REDUCE] = {GROWTH_LOG, true},
    [FAMILY_ALLREDUCE] = {GROWTH_LOG, true},
    [FAMILY_SCAN] = {GROWTH_LOG, true},
    [FAMILY_GATHER] = {GROWTH_LOG, false},
    [FAMILY_SCATTER] = {GROWTH_LOG, false},
    [FAMILY_ALLGATHER] = {GROWTH_LOG, false},
    [FAMILY_ALLTOALL] = {GROWTH_LINEAR, false},
    [FAMILY_REDUCE_SCATTER] = {GROWTH_LOG, false},
    [FAMILY_NEIGHBOUR] = {GROWTH_CONSTANT, false},
};

static uint64_t host_of(const struct trace *trace, const struct machine_description *machine,
                        const struct trace_process *process)
{
    uint64_t per_host = machine->ranks_per_host.given ? (uint64_t)machine->ranks_per_host.value : 1;
    uint64_t ranks = (uint64_t)trace->processes.items[trace->processes.count - 1].rank + 1;
    switch (machine->placement) {
    case PLACEMENT_LISTED:
        return machine->hosts[process->rank];
    case PLACEMENT_CYCLIC:
        return process->rank % ((ranks + per_host - 1) / per_host);
    default:
        return machine->ranks_per_host.given ? process->rank / per_host : process->host;
    }
}

static void place(struct network *network, const struct machine_description *machine)
{
    const struct preview *preview = network->preview;
    const struct trace *trace = preview->trace;
    struct map numbers = {0};
    network->hosts = pool_allocate(&network->pool, trace->processes.count, sizeof(uint32_t));
    for (size_t i = 0; i < trace->processes.count; i++) {
        uint64_t host = host_of(trace, machine, &trace->processes.items[i]);
        network->hosts[i] = map_index(&numbers, &host, sizeof host);
    }
    network->host_count = numbers.count;
    map_clear(&numbers);

    network->hosts_of_party = pool_allocate(&network->pool, preview->party_count, sizeof(uint32_t));
    size_t *last_party = pool_allocate(&network->pool, network->host_count, sizeof *last_party);
    for (size_t party = 0; party < preview->party_count; party++) {
        for (size_t i = 0; i < preview->parties[party].processes.count; i++) {
            size_t *last = &last_party[network->hosts[preview->parties[party].processes.items[i]]];
            network->hosts_of_party[party] += *last != party + 1;
            *last = party + 1;
        }
    }
}

static struct lanes lanes_for(struct network *network, size_t count, struct optional_real width)
{
    if (!width.given || isinf(width.value))
        return (struct lanes){0};
    return (struct lanes){
        (size_t)width.value,
        pool_allocate(&network->pool, count * (size_t)width.value, sizeof(double))};
}

void network_open(struct network *network, const struct preview *preview,
                  const struct machine_description *machine)
{
    *network = (struct network){.preview = preview};
    place(network, machine);
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        network->collectives[i] = machine->collectives[i].growth == GROWTH_UNSTATED
                                      ? (struct collective_model){usual[i].growth, 1}
                                      : machine->collectives[i];
    network->from_rank = lanes_for(network, preview->trace->processes.count, machine->rank_links);
    network->from_host = lanes_for(network, network->host_count, machine->host_links);
    network->to_host = lanes_for(network, network->host_count, machine->host_links);
    network->buses = lanes_for(network, 1, machine->buses);
}

void network_close(struct network *network)
{
    pool_free(&network->pool);
}

/* NULL if there is no limit. */
static double *first_free(const struct lanes *lanes, size_t owner)
{
    if (!lanes->width)
        return NULL;
    double *all = lanes->free_at + owner * lanes->width, *first = all;
    for (double *lane = all + 1; lane < all + lanes->width; lane++)
        first = *lane < *first ? lane : first;
    return first;
}

double network_carry(struct network *network, uint32_t from, uint32_t to, uint64_t bytes,
                     double start)
{
    enum reach reach = network_reach(network, from, to);
    const struct link_terms *link = &network->links[reach];
    double *lanes[4] = {first_free(&network->from_rank, from)};
    if (reach == REACH_BETWEEN) {
        lanes[1] = first_free(&network->from_host, network->hosts[from]);
        lanes[2] = first_free(&network->to_host, network->hosts[to]);
        lanes[3] = first_free(&network->buses, 0);
    }
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        start = lanes[i] && *lanes[i] > start ? *lanes[i] : start;
    double end = start + link_occupancy(link, bytes);
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        if (lanes[i])
            *lanes[i] = end;
    return end + link->latency;
}

static double rounds_among(enum growth growth, uint64_t count)
{
    if (count <= 1 || growth == GROWTH_NONE)
        return 0;
    return growth == GROWTH_LINEAR ? (double)(count - 1)
           : growth == GROWTH_LOG  ? 64 - __builtin_clzll(count - 1)
                                   : 1;
}

double network_collective(const struct network *network, enum collective_family family,
                          uint32_t party, uint64_t bytes)
{
    struct collective_model model = network->collectives[family];
    uint64_t ranks = network->preview->parties[party].size, hosts = network->hosts_of_party[party];
    double rounds = rounds_among(model.growth, ranks);
    if (rounds == 0)
        return 0;
    double far_rounds = model.growth == GROWTH_LINEAR && hosts > 1
                            ? (double)ranks - ceil((double)ranks / (double)hosts)
                            : rounds_among(model.growth, hosts);
    const struct link_terms *near = &network->links[REACH_INSIDE];
    const struct link_terms *far = &network->links[REACH_BETWEEN];
    double cost = (rounds - far_rounds) * near->latency + far_rounds * far->latency;
    if (usual[family].forwards)
        return model.factor * (cost + (rounds - far_rounds) * link_occupancy(near, bytes) +
                               far_rounds * link_occupancy(far, bytes));
    /* A rank's own block stays where it is. */
    uint64_t moved = family == FAMILY_NEIGHBOUR ? bytes : bytes - bytes / ranks;
    return model.factor * (cost + link_occupancy(hosts > 1 ? far : near, moved));
}
