#include "pprof/heap/peaks.h"

#include <math.h>
#include <stdlib.h>

/* What a rank adds to its host. */
struct share {
    uint64_t user_bytes, mpi_bytes, mapped_bytes, resident_bytes;
};

struct host_member {
    struct playing playing;
    struct share share;
    double start_s, next_s; /* on the host's clock; the next is infinite after the end */
};

static struct share share_of(const struct replay *replay, const struct heap_level *level)
{
    return (struct share){level->layers[HEAP_OWNER_USER], level->layers[HEAP_OWNER_MPI],
                          replay->mappings.bytes, replay->resident_bytes};
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static void change_share(struct peak *host, struct share *sum, struct host_member *member,
                         struct share share)
{
    sum->user_bytes += share.user_bytes - member->share.user_bytes;
    sum->mpi_bytes += share.mpi_bytes - member->share.mpi_bytes;
    sum->mapped_bytes += share.mapped_bytes - member->share.mapped_bytes;
    sum->resident_bytes += share.resident_bytes - member->share.resident_bytes;
    member->share = share;
    host->mapped_bytes = larger(host->mapped_bytes, sum->mapped_bytes);
    host->resident_bytes = larger(host->resident_bytes, sum->resident_bytes);
    if (sum->user_bytes + sum->mpi_bytes <= host->bytes)
        return;
    host->bytes = sum->user_bytes + sum->mpi_bytes;
    host->user_bytes = sum->user_bytes;
    host->mpi_bytes = sum->mpi_bytes;
    host->time_s = member->next_s;
}

static void advance(struct peak *host, struct share *sum, struct host_member *member)
{
    struct replay *replay = &member->playing.replay;
    if (!replay_step(replay)) {
        change_share(host, sum, member, (struct share){0});
        member->next_s = INFINITY;
        return;
    }
    change_share(host, sum, member, share_of(replay, &replay->books.high));
    change_share(host, sum, member, share_of(replay, &replay->books.now));
    double end_s = replay->is_finished ? member->playing.rank->wall_s : 0;
    member->next_s = member->start_s + fmax(replay->next_time_s, end_s);
}

static struct peak peak_of_rank(const struct playing *playing)
{
    const struct replay *replay = &playing->replay;
    struct peak peak = {.host = playing->rank->process.host,
                        .rank_count = 1,
                        .bytes = replay->peak.bytes,
                        .user_bytes = replay->peak.layers[HEAP_OWNER_USER],
                        .mpi_bytes = replay->peak.layers[HEAP_OWNER_MPI],
                        .time_s = replay->peak_s,
                        .mapped_bytes = replay->mappings.peak_bytes,
                        .resident_bytes = replay->peak_resident_bytes};
    for (size_t i = 0; i < replay->books.sites.count; i++)
        usage_add(&peak.usage, &replay->books.sites.items[i].usage);
    return peak;
}

struct rank_list {
    LIST(const struct heap_rank *) ranks;
};

/* The ranks play together, so that no history of theirs is kept. */
static struct peak play_host(struct heap_run *run, const struct rank_list *list, struct peak *ranks)
{
    size_t count = list->ranks.count;
    struct host_member *members = allocate(count, sizeof *members);
    uint64_t first_ns = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        if (list->ranks.items[i]->process.started_ns < first_ns)
            first_ns = list->ranks.items[i]->process.started_ns;
    for (size_t i = 0; i < count; i++) {
        playing_start(&members[i].playing, run, list->ranks.items[i]);
        members[i].start_s = (double)(list->ranks.items[i]->process.started_ns - first_ns) / 1e9;
        const struct heap_window *window = &list->ranks.items[i]->window;
        members[i].next_s = members[i].start_s + fmax(window->start_s, window->from_s);
    }

    struct peak host = {.host = list->ranks.items[0]->process.host, .rank_count = (uint32_t)count};
    struct share sum = {0};
    for (;;) {
        struct host_member *next = members;
        for (size_t i = 1; i < count; i++)
            next = members[i].next_s < next->next_s ? &members[i] : next;
        if (isinf(next->next_s))
            break;
        advance(&host, &sum, next);
    }
    for (size_t i = 0; i < count; i++) {
        struct peak *rank = &ranks[members[i].playing.rank - run->ranks.items];
        *rank = peak_of_rank(&members[i].playing);
        usage_add(&host.usage, &rank->usage);
        /* These two can peak between steps. */
        host.mapped_bytes = larger(host.mapped_bytes, rank->mapped_bytes);
        host.resident_bytes = larger(host.resident_bytes, rank->resident_bytes);
        playing_stop(&members[i].playing);
    }
    free(members);
    return host;
}

struct peaks peaks_of(struct heap_run *run, struct pool *pool)
{
    struct map hosts = {.value_size = sizeof(struct rank_list)};
    for (size_t i = 0; i < run->ranks.count; i++) {
        const struct heap_rank *rank = &run->ranks.items[i];
        struct rank_list *list = map_get(&hosts, &rank->process.host, sizeof rank->process.host);
        LIST_APPEND(list->ranks, rank);
    }
    struct peaks peaks = {pool_allocate(pool, run->ranks.count, sizeof *peaks.ranks),
                          pool_allocate(pool, hosts.count, sizeof *peaks.hosts), hosts.count};
    for (size_t i = 0; i < hosts.count; i++) {
        struct rank_list *list = map_value(&hosts, i);
        peaks.hosts[i] = play_host(run, list, peaks.ranks);
        free(list->ranks.items);
    }
    map_clear(&hosts);
    return peaks;
}
