#include "pprof/predict/preview.h"

#include <stdlib.h>

#include "pprof/parallel/ordered_map.h"
#include "pprof/predict/script.h"
#include "pprof/util/order.h"
#include "pprof/util/progress.h"

/* A loop of polls is a wait even so, if no more than one in this many of its gaps are long, or of
 * its series are given up. */
#define EXCEPTION_RARITY 100

#define MOST_BLOCKS 64

static void find_spins(struct node_preview *nodes, size_t count)
{
    for (struct node_preview *node = nodes; node < nodes + count; node++)
        node->spins = node->series && node->abandoned * EXCEPTION_RARITY <= node->series &&
                      node->long_gaps * EXCEPTION_RARITY <= node->gaps;
}

/* How often one thread took part in a party's collectives. */
struct attendance {
    uint32_t process, party;
    uint64_t calls;
};

/* Changes only what the preview holds for the thread's process. */
static void read_thread(struct preview *preview, uint32_t thread, struct buffer *attendances)
{
    uint32_t node_count = preview->trace->threads.items[thread].node_count;
    double *no_paces = allocate(node_count, sizeof *no_paces);
    struct ledger calls = {.value_size = sizeof(uint64_t)};
    struct script *script = script_open(preview, thread, (struct pace){.in_node = no_paces});
    for (const struct step *step; (step = script_next(script));)
        for (const struct action *action = step->actions;
             action < step->actions + step->action_count; action++)
            if (action->kind == EVENT_COLLECTIVE && action->channel.communicator != NO_INDEX)
                ++*(uint64_t *)ledger_get(
                    &calls, &(struct ledger_key){.first = action->channel.communicator});
    script_close(script);
    find_spins(preview->threads[thread].nodes, node_count);

    size_t position = 0;
    for (const uint64_t *count; (count = ledger_next(&calls, &position));) {
        struct attendance attendance = {preview->threads[thread].process,
                                        (uint32_t)ledger_key_of(count)->first, *count};
        WIRE_PUT(attendances, attendance);
    }
    ledger_clear(&calls);
    free(no_paces);
}

static size_t block_count(const struct trace *trace)
{
    return trace->processes.count < MOST_BLOCKS ? trace->processes.count : MOST_BLOCKS;
}

/* A block has whole processes. The one past the last starts after all threads. */
static size_t first_thread_of(const struct trace *trace, size_t block)
{
    size_t process = block * trace->processes.count / block_count(trace);
    return process < trace->processes.count ? trace->processes.items[process].first_thread
                                            : trace->threads.count;
}

static void describe_block(void *state, size_t block, struct buffer *task)
{
    const struct trace *trace = ((const struct preview *)state)->trace;
    ENCODE_UINTS(task, first_thread_of(trace, block), first_thread_of(trace, block + 1));
}

static bool read_block(void *preview, struct cursor task, struct buffer *result)
{
    uint64_t first = decode_uint(&task), end = decode_uint(&task);
    for (uint64_t thread = first; thread < end; thread++)
        read_thread(preview, (uint32_t)thread, result);
    return true;
}

/* Processes must come in order. */
static void join_party(struct preview *preview, struct attendance attendance)
{
    struct party *party = &preview->parties[attendance.party];
    size_t before = party->processes.count;
    bool is_member = before && party->processes.items[before - 1] == attendance.process;
    if (!is_member)
        LIST_APPEND(party->processes, attendance.process);
    preview->collective_calls += attendance.calls;
    if (attendance.party < preview->trace->communicators.count)
        return;
    party->is_uneven |= is_member || (before && party->calls != attendance.calls);
    party->calls = attendance.calls;
    party->size = party->processes.count;
}

static bool merge_block(void *state, size_t block, struct cursor result)
{
    struct preview *preview = state;
    while (cursor_left(&result)) {
        struct attendance attendance;
        WIRE_TAKE(&result, attendance);
        join_party(preview, attendance);
    }
    progress_show(first_thread_of(preview->trace, block + 1), preview->trace->threads.count,
                  "threads surveyed");
    return true;
}

static bool calls_finalize(const struct trace_thread *thread)
{
    for (uint32_t i = 0; i < thread->node_count; i++)
        if (thread->nodes[i].ends_mpi)
            return true;
    return false;
}

static void list_threads(struct preview *preview, uint32_t place)
{
    const struct trace_process *process = &preview->trace->processes.items[place];
    size_t leader = process->first_thread;
    trace_time from = time_within(process->span_start, preview->from, preview->to);
    for (size_t i = leader; i < process->first_thread + process->thread_count; i++) {
        const struct trace_thread *thread = &preview->trace->threads.items[i];
        preview->threads[i] = (struct thread_preview){
            .process = place,
            .from = from,
            .to = time_within(process->span_end, from, preview->to),
            .nodes = pool_allocate(&preview->pool, thread->node_count, sizeof(struct node_preview)),
            .open_call = NO_INDEX};
        if (calls_finalize(thread))
            leader = i;
    }
    if (process->thread_count)
        preview->threads[leader].leads = true;
}

void preview_take(struct preview *preview, const struct trace *trace, trace_time from,
                  trace_time to)
{
    const struct catalog *catalog = &trace->run->catalog;
    *preview = (struct preview){.trace = trace,
                                .from = from,
                                .to = time_within(trace->end, from, to),
                                .party_count = trace->communicators.count + catalog->names.count};
    struct pool *pool = &preview->pool;
    preview->manners = pool_allocate(pool, catalog->names.count, sizeof *preview->manners);
    preview->threads = pool_allocate(pool, trace->threads.count, sizeof *preview->threads);
    preview->parties = pool_allocate(pool, preview->party_count, sizeof *preview->parties);
    preview->distant_receives = pool_allocate(pool, trace->processes.count, sizeof(struct ledger));
    for (size_t i = 0; i < catalog->names.count; i++)
        preview->manners[i] = manners_of(catalog_name(catalog, i));
    for (size_t i = 0; i < trace->communicators.count; i++)
        preview->parties[i].size =
            trace->communicators.items[i].size + trace->communicators.items[i].remote_size;
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        preview->distant_receives[i].value_size = sizeof(struct channel);
        list_threads(preview, i);
    }

    static const struct job job = {"preview", read_block};
    ordered_map(&(struct plan){.job = &job,
                               .context = preview,
                               .stays_here = true,
                               .block_count = block_count(trace),
                               .state = preview,
                               .describe = describe_block,
                               .merge = merge_block});
    preview->is_done = true;
}

void preview_free(struct preview *preview)
{
    for (size_t i = 0; i < preview->party_count; i++)
        free(preview->parties[i].processes.items);
    for (size_t i = 0; i < preview->trace->processes.count; i++)
        ledger_clear(&preview->distant_receives[i]);
    pool_free(&preview->pool);
}

static int rank_against_process(const void *rank, const void *process)
{
    return COMPARE(*(const uint32_t *)rank, ((const struct trace_process *)process)->rank);
}

uint32_t preview_process_of(const struct preview *preview, int32_t rank)
{
    const struct trace_process *processes = preview->trace->processes.items;
    size_t count = preview->trace->processes.count;
    uint32_t wanted = (uint32_t)rank;
    if (wanted < count && processes[count - 1].rank == count - 1)
        return wanted;
    const struct trace_process *found =
        bsearch(&wanted, processes, count, sizeof *processes, rank_against_process);
    return found ? (uint32_t)(found - processes) : NO_INDEX;
}

void preview_show_progress(const struct preview *preview, trace_time time, const char *things)
{
    const trace_time millisecond = 1000000;
    progress_show((size_t)((time - preview->from) / millisecond),
                  (size_t)((preview->to - preview->from) / millisecond), things);
}
