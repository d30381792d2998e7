#include "pprof/trace/tables.h"

#include <stdlib.h>

#include "pprof/model/group_list.h"
#include "pprof/model/status.h"

struct thread *profile_thread(const struct profile *profile, uint32_t number)
{
    struct thread *threads = profile->threads.items;
    if (number < profile->threads.count && threads[number].number == number)
        return &threads[number];
    for (size_t i = 0; i < profile->threads.count; i++)
        if (threads[i].number == number)
            return &threads[i];
    return NULL;
}

static const struct chunk_place *place_of_loaded(const struct run *run)
{
    return &run->index.profiles.items[run->loaded->next_chunk];
}

struct trace_node trace_node_below(const struct trace_node *nodes, uint32_t parent, uint32_t name,
                                   uint32_t site, const struct catalog *catalog)
{
    const struct name *named = catalog_name(catalog, name);
    bool ends_mpi = named->starts_or_ends_mpi && strcmp(named->text, "MPI_Finalize") == 0;
    return (struct trace_node){.parent = parent,
                               .name = name,
                               .site = site,
                               .is_mpi = named->is_mpi,
                               .in_mpi = named->is_mpi || nodes[parent].in_mpi,
                               .starts_mpi = named->starts_or_ends_mpi && !ends_mpi,
                               .ends_mpi = ends_mpi,
                               .probes = named->is_mpi && strcasestr(named->text, "mprobe"),
                               .takes_probed = named->is_mpi && strcasestr(named->text, "mrecv"),
                               .is_overhead =
                                   named->is_mpi || nodes[parent].is_overhead ||
                                   (named->is_wait && groups_have(named->group, GROUP_STATE))};
}

struct node_table node_table_of(const struct profile *profile, uint32_t number,
                                const struct catalog *catalog, struct pool *pool)
{
    const struct thread *thread = profile_thread(profile, number);
    struct node_table table = {.number = number,
                               .name = pool_printf(pool, "%s", thread ? thread->name : ""),
                               .node_count = thread ? (uint32_t)thread->node_count : 1};
    table.nodes = pool_allocate(pool, table.node_count, sizeof *table.nodes);
    table.nodes[0] =
        (struct trace_node){.name = profile->threads.items[0].nodes[0].name, .site = NO_INDEX};
    if (!thread)
        return table;
    for (uint32_t i = 1; i < table.node_count; i++) {
        const struct node *node = &thread->nodes[i];
        uint32_t parent =
            thread->nodes[node->parent].untraced ? table.nodes[node->parent].parent : node->parent;
        table.nodes[i] = trace_node_below(table.nodes, parent, node->name,
                                          node->mpi ? node->mpi->frames[0] : NO_INDEX, catalog);
    }
    return table;
}

void node_table_extend(struct node_table *table, const struct stream_frames *stream,
                       struct catalog *catalog, struct pool *pool)
{
    if (stream->late_count == 0 || stream->known_nodes != table->node_count)
        return;
    struct trace_node *nodes =
        pool_allocate(pool, table->node_count + stream->late_count, sizeof *nodes);
    table->nodes = memcpy(nodes, table->nodes, table->node_count * sizeof *nodes);
    for (size_t i = 0; i < stream->late_count; i++) {
        const struct late_node *late = &stream->late_nodes[i];
        uint32_t name =
            catalog_add_name(catalog, text_cursor(late->is_mpi ? LATE_MPI_NAME : LATE_TIMER_NAME),
                             text_cursor(late->is_mpi ? GROUP_MPI : GROUP_USER));
        nodes[table->node_count++] = trace_node_below(nodes, late->parent, name, NO_INDEX, catalog);
    }
}

static int64_t as_tick(uint64_t value)
{
    return value < LAST_MOMENT ? (int64_t)value : LAST_MOMENT;
}

/* The numbers in an attribute, whatever stands between them. */
static size_t read_ticks(const struct profile *profile, const char *key, int64_t *ticks,
                         size_t most)
{
    const char *text = attributes_find(&profile->attributes, key);
    size_t count = 0;
    while (text && count < most && (text = strpbrk(text, "0123456789"))) {
        char *end;
        ticks[count++] = as_tick(strtoull(text, &end, 10));
        text = end;
    }
    return count;
}

struct process_facts process_facts_of(const struct run *run, const struct profile *profile,
                                      struct map *clocks)
{
    const struct process *process = &profile->process;
    const struct chunk_header *header = &place_of_loaded(run)->header;
    const char *clock = attributes_find(&profile->attributes, TRACE_CLOCK);
    const char *limited = attributes_find(&profile->attributes, TRACE_LIMITED);
    struct process_facts facts = {
        .rank = profile->rank,
        .clock_number = clock ? map_index(clocks, clock, strlen(clock) + 1)
                              : map_index(clocks, &profile->rank, sizeof profile->rank),
        .traits = process->status == STATUS_COMPLETE ? TRAIT_COMPLETE : 0,
        .is_running = process_is_running(process),
        .started_ns = process->started_ns,
        .ticks_per_second = process->ticks_per_second,
        .first_tick = as_tick(header->first_tick),
        .last_tick = as_tick(header->last_tick),
        .off_since = NO_TICK,
    };
    if (limited)
        facts.traits |= strcmp(limited, "last") == 0 ? TRAIT_KEPT_LAST : TRAIT_KEPT_FIRST;
    if (attributes_find(&profile->attributes, TRACE_FILTERED))
        facts.traits |= TRAIT_FILTERED;
    read_ticks(profile, TRACE_OFF_SINCE, &facts.off_since, 1);
    int64_t span[2] = {NO_TICK, NO_TICK}, sync[6] = {0};
    read_ticks(profile, TRACE_SPAN, span, 2);
    facts.span_start = span[0];
    facts.span_end = span[1];
    facts.sample_count = read_ticks(profile, TRACE_SYNC, sync, COUNT_OF(sync)) / 3;
    for (size_t i = 0; i < COUNT_OF(facts.samples); i++)
        facts.samples[i] = (struct clock_sample){sync[3 * i], sync[3 * i + 1], sync[3 * i + 2]};
    for (size_t i = 0; i < profile->threads.count; i++)
        for (size_t node = 1; node < profile->threads.items[i].node_count; node++)
            facts.calls += profile->threads.items[i].nodes[node].calls;
    return facts;
}
