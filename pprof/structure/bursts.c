#include "pprof/structure/bursts.h"

#include <math.h>
#include <stdlib.h>

/* Bursts are too short to cluster below this, as long as they hold no more than this share. */
#define SHORT_NS 10000
#define SHORT_SHARE 0.05
/* Keeps a few events more or less, such as page faults, from making a cluster. */
#define NEGLIGIBLE_COUNT 100

static bool is_call(const struct trace_node *node, enum node_role role)
{
    return role != NODE_TIMER && role != NODE_QUERY && role != NODE_INSIDE_MPI &&
           !node->starts_mpi && !node->ends_mpi;
}

static bool process_makes_calls(const struct trace *trace, size_t thread)
{
    const struct trace_thread *threads = trace->threads.items;
    size_t first = thread;
    bool found = false;
    while (first > 0 && threads[first - 1].rank == threads[thread].rank)
        first--;
    for (size_t i = first;
         !found && i < trace->threads.count && threads[i].rank == threads[thread].rank; i++) {
        uint8_t *roles = roles_of_thread(trace, i);
        for (uint32_t node = 0; node < threads[i].node_count; node++)
            found |= is_call(&threads[i].nodes[node], roles[node]);
        free(roles);
    }
    return found;
}

void burst_reader_open(struct burst_reader *reader, const struct burst_kinds *kinds, size_t thread)
{
    const struct traced_part *part = kinds->part;
    const struct trace *trace = &part->trace;
    const struct trace_thread *owner = &trace->threads.items[thread];
    *reader = (struct burst_reader){.thread = owner,
                                    .feed = feed_open(trace, thread, part->from, part->to),
                                    .bounds = allocate(owner->node_count, 1),
                                    .computes = allocate(owner->node_count, 1),
                                    .is_between_timers = !process_makes_calls(trace, thread)};
    meter_open(&reader->meter, trace, thread, part->from);
    stalls_open(&reader->stalls, &kinds->samples, part, thread, kinds->stall_costs[thread]);
    uint8_t *roles = roles_of_thread(trace, thread);
    bool has_openmp = false, has_mpi = false;
    for (uint32_t i = 0; i < owner->node_count; i++) {
        has_openmp |= roles[i] == NODE_OPENMP;
        has_mpi |= roles[i] == NODE_MPI;
    }
    /* An OpenMP worker is idle between regions. */
    reader->computes[0] = owner->number == 0 || !has_openmp || has_mpi;
    for (uint32_t i = 1; i < owner->node_count; i++) {
        bool is_passive =
            roles[i] == NODE_TIMER || roles[i] == NODE_QUERY || roles[i] == NODE_INSIDE_MPI;
        reader->bounds[i] = !is_passive || (reader->is_between_timers && roles[i] == NODE_TIMER);
        reader->computes[i] =
            is_passive ? reader->computes[owner->nodes[i].parent] : roles[i] == NODE_OPENMP;
    }
    free(roles);
}

const struct burst *burst_reader_next(struct burst_reader *reader)
{
    struct burst *burst = &reader->burst;
    burst->time.start = burst->time.end;
    burst->after = burst->before;
    for (const struct event *event; (event = feed_next(&reader->feed));) {
        if (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE)
            continue;
        if (event->flags & EVENT_AT_EDGE)
            reader->is_open = false;
        if (event->flags & EVENT_AT_EDGE || !reader->bounds[event->node])
            continue;
        const struct trace_node *node = &reader->thread->nodes[event->node];
        bool ends_one = reader->is_open && event->time > burst->time.start;
        reader->is_open =
            reader->computes[event->kind == EVENT_ENTER ? event->node : node->parent] &&
            !node->ends_mpi;
        if (ends_one && !node->starts_mpi) {
            burst->time.end = event->time;
            burst->before = event->node;
            meter_measure(&reader->meter, burst->time);
            burst->own_ns = stalls_deduct(&reader->stalls, burst->time, &reader->meter);
            burst->gained = reader->meter.gained;
            return burst;
        }
        burst->time.start = event->time;
        burst->after = event->node;
    }
    return NULL;
}

void burst_reader_close(struct burst_reader *reader)
{
    feed_close(&reader->feed);
    meter_close(&reader->meter);
    stalls_close(&reader->stalls);
    free(reader->bounds);
    free(reader->computes);
}

struct point point_of_duration(double ns, const double *gained, uint32_t work)
{
    return (struct point){ns, work == NO_INDEX ? 1 : fabs(gained[work]) + NEGLIGIBLE_COUNT};
}

double work_of_point(struct point point)
{
    return fmax(point.y - NEGLIGIBLE_COUNT, 0);
}

static struct point burst_point(const struct burst_kinds *kinds, const struct burst *burst)
{
    if (!kinds->by_instructions)
        return point_of_duration(burst->own_ns, burst->gained, kinds->counters.work);
    double instructions = fmax(burst->gained[kinds->counters.instructions], 1);
    return (struct point){instructions,
                          instructions / fmax(burst->gained[kinds->counters.cycles], 1)};
}

/* Cells rather than bursts are left out, so that one pass is enough. */
static void exclude_short(struct burst_kinds *kinds)
{
    struct density *density = &kinds->density;
    double whole = 0, below = INFINITY;
    for (size_t i = 0; i < density->cells.count; i++)
        whole += density_cell(density, i)->weight;
    for (kinds->shortest_ns = 2 * SHORT_NS; below > SHORT_SHARE * whole;) {
        kinds->shortest_ns /= 2;
        below = 0;
        for (size_t i = 0; i < density->cells.count; i++) {
            struct density_cell *cell = density_cell(density, i);
            cell->is_excluded = cell->weight < kinds->shortest_ns * (double)cell->count;
            below += cell->is_excluded ? cell->weight : 0;
        }
    }
}

static bool next_between(void *reader, struct instance *instance, uint64_t *place)
{
    const struct burst *burst = burst_reader_next(reader);
    if (burst) {
        *instance = burst->time;
        *place = (uint64_t)burst->after << 32 | burst->before;
    }
    return burst != NULL;
}

static void find_stall_costs(struct burst_kinds *kinds)
{
    const struct trace *trace = &kinds->part->trace;
    /* What is wrong with the samples matters only to the reports on them. */
    struct messages unwanted = {0};
    bool has_samples = samples_open(&kinds->samples, trace->run, trace, NULL, &unwanted);
    messages_clear(&unwanted);
    for (size_t thread = 0; has_samples && thread < trace->threads.count; thread++) {
        struct burst_reader reader;
        burst_reader_open(&reader, kinds, thread);
        kinds->stall_costs[thread] =
            stall_costs_of(&kinds->samples, kinds->part, thread, next_between, &reader);
        burst_reader_close(&reader);
    }
}

void burst_kinds_find(struct burst_kinds *kinds, const struct traced_part *part)
{
    *kinds = (struct burst_kinds){
        .part = part,
        .stall_costs = allocate(part->trace.threads.count, sizeof *kinds->stall_costs),
        .counters = known_counters_of(&part->trace.run->catalog)};
    find_stall_costs(kinds);
    kinds->by_instructions =
        kinds->counters.instructions != NO_INDEX && kinds->counters.cycles != NO_INDEX;
    for (size_t thread = 0; thread < part->trace.threads.count; thread++) {
        struct burst_reader reader;
        burst_reader_open(&reader, kinds, thread);
        for (const struct burst *burst; (burst = burst_reader_next(&reader));) {
            density_add(&kinds->density, burst_point(kinds, burst), instance_ns(burst->time));
            kinds->is_between_timers |= reader.is_between_timers;
            kinds->whole_ns += instance_ns(burst->time);
            kinds->waited_ns += reader.stalls.waited_ns;
        }
        burst_reader_close(&reader);
    }
    exclude_short(kinds);
    density_cluster(&kinds->density);
}

uint32_t burst_kind(const struct burst_kinds *kinds, const struct burst *burst)
{
    const struct density_cell *cell = density_cell_at(&kinds->density, burst_point(kinds, burst));
    return !cell ? KIND_SCATTERED : cell->is_excluded ? KIND_SHORT : cell->cluster;
}

void burst_kinds_free(struct burst_kinds *kinds)
{
    density_free(&kinds->density);
    samples_close(&kinds->samples);
    free(kinds->stall_costs);
}
