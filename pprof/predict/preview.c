#include "pprof/predict/preview.h"

#include <stdlib.h>

#include "pprof/predict/script.h"
#include "pprof/util/progress.h"

/* A loop of polls is a wait even so, if no more than one in this many of its gaps are long, or of
 * its series are given up. */
#define EXCEPTION_RARITY 100

static void join_party(struct party *party, uint32_t process)
{
    size_t count = party->processes.count;
    if (count == 0 || party->processes.items[count - 1] != process)
        LIST_APPEND(party->processes, process);
}

/* `calls` has the thread's count for each of `names`, and is left with zeros. */
static void count_joint_calls(struct preview *preview, uint32_t process, uint64_t *calls,
                              const uint32_t *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct party *party = &preview->parties[preview_party_of_name(preview, names[i])];
        size_t before = party->processes.count;
        join_party(party, process);
        party->is_uneven |=
            before && (party->calls != calls[names[i]] || party->processes.count == before);
        party->calls = calls[names[i]];
        party->size = party->processes.count;
        calls[names[i]] = 0;
    }
}

static void read_thread(struct preview *preview, uint32_t thread, const double *paces,
                        uint64_t *joint_calls)
{
    uint32_t process = preview->threads[thread].process;
    LIST(uint32_t) names = {0};
    struct script *script =
        script_open(preview, thread, (struct pace){.in_node = paces, .in_flush = 1});
    for (const struct step *step; (step = script_next(script));) {
        for (const struct action *action = step->actions;
             action < step->actions + step->action_count; action++) {
            uint32_t party = action->channel.communicator;
            if (action->kind != EVENT_COLLECTIVE || party == NO_INDEX)
                continue;
            preview->collective_calls++;
            uint32_t name = party - preview_party_of_name(preview, 0);
            if (party < preview->trace->communicators.count)
                join_party(&preview->parties[party], process);
            else if (joint_calls[name]++ == 0)
                LIST_APPEND(names, name);
        }
    }
    script_close(script);
    count_joint_calls(preview, process, joint_calls, names.items, names.count);
    free(names.items);
}

static void find_spins(struct node_preview *nodes, size_t count)
{
    for (struct node_preview *node = nodes; node < nodes + count; node++)
        node->spins = node->series && node->abandoned * EXCEPTION_RARITY <= node->series &&
                      node->long_gaps * EXCEPTION_RARITY <= node->gaps;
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
                                .party_count = trace->communicators.count + catalog->names.count,
                                .distant_receives.value_size = sizeof(struct channel)};
    struct pool *pool = &preview->pool;
    preview->manners = pool_allocate(pool, catalog->names.count, sizeof *preview->manners);
    preview->threads = pool_allocate(pool, trace->threads.count, sizeof *preview->threads);
    preview->parties = pool_allocate(pool, preview->party_count, sizeof *preview->parties);
    for (size_t i = 0; i < catalog->names.count; i++)
        preview->manners[i] = manners_of(catalog_name(catalog, i));
    for (size_t i = 0; i < trace->communicators.count; i++)
        preview->parties[i].size =
            trace->communicators.items[i].size + trace->communicators.items[i].remote_size;
    for (uint32_t i = 0; i < trace->processes.count; i++)
        list_threads(preview, i);

    LIST(double) no_paces = {0};
    uint64_t *joint_calls = allocate(catalog->names.count, sizeof *joint_calls);
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        uint32_t node_count = trace->threads.items[i].node_count;
        progress_show(i, trace->threads.count, "threads surveyed");
        read_thread(preview, i, LIST_RESERVE(no_paces, node_count), joint_calls);
        find_spins(preview->threads[i].nodes, node_count);
    }
    free(joint_calls);
    free(no_paces.items);
    preview->is_done = true;
}

void preview_free(struct preview *preview)
{
    for (size_t i = 0; i < preview->party_count; i++)
        free(preview->parties[i].processes.items);
    ledger_clear(&preview->distant_receives);
    pool_free(&preview->pool);
}

static int rank_against_process(const void *rank, const void *process)
{
    return compare_words(*(const uint32_t *)rank, ((const struct trace_process *)process)->rank);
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
