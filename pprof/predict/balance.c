#include "pprof/predict/balance.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/predict/script.h"

/* Of all ranks together. In a longer trace a stretch takes several collectives. */
#define MOST_STRETCHES (UINT64_C(1) << 22)

struct load {
    double work, ranks;
};

struct balancing {
    struct preview *preview;
    struct pool *pool;
    LIST(struct load) loads; /* for each stretch */
    LIST(struct stretch) stretches;
};

static const bool *nodes_of_work(const struct balancing *balancing, uint32_t index)
{
    const struct trace_thread *thread = &balancing->preview->trace->threads.items[index];
    bool *is_work = pool_allocate(balancing->pool, thread->node_count, sizeof *is_work);
    for (uint32_t i = 0; i < thread->node_count; i++)
        is_work[i] = !thread->nodes[i].is_overhead &&
                     !balancing->preview->manners[thread->nodes[i].name].keeps_its_time;
    return is_work;
}

static bool joins_all_ranks(const struct preview *preview, const struct step *step)
{
    for (uint32_t i = 0; i < step->action_count; i++) {
        uint32_t party = step->actions[i].channel.communicator;
        if (step->actions[i].kind == EVENT_COLLECTIVE && party != NO_INDEX &&
            preview->parties[party].processes.count == preview->trace->processes.count)
            return true;
    }
    return false;
}

static void end_stretch(struct balancing *balancing, trace_time end, double work)
{
    size_t number = balancing->stretches.count;
    struct load *load = &LIST_RESERVE(balancing->loads, number + 1)[number];
    load->work += work;
    load->ranks += work > 0;
    LIST_APPEND(balancing->stretches, (struct stretch){end, work});
}

/* Until all ranks have been read, a stretch holds its work in place of its factor. */
static struct stretch *measure(struct balancing *balancing, uint32_t thread, struct pace pace)
{
    struct preview *preview = balancing->preview;
    uint32_t node_count = preview->trace->threads.items[thread].node_count;
    double *of_work = allocate(node_count, sizeof *of_work), work = 0;
    for (uint32_t i = 0; i < node_count; i++)
        of_work[i] = pace.is_work[i] ? pace.in_node[i] : 0;
    uint64_t collectives = 0, in_a_stretch = preview->collective_calls / MOST_STRETCHES + 1;
    struct script *script = script_open(preview, thread, (struct pace){.in_node = of_work});
    balancing->stretches.count = 0;
    for (const struct step *step; (step = script_next(script));) {
        work += step->work;
        if (joins_all_ranks(preview, step) && ++collectives % in_a_stretch == 0) {
            end_stretch(balancing, step->exit, work);
            work = 0;
        }
    }
    end_stretch(balancing, INT64_MAX, work);
    script_close(script);
    free(of_work);
    size_t count = balancing->stretches.count;
    return memcpy(pool_allocate(balancing->pool, count, sizeof(struct stretch)),
                  balancing->stretches.items, count * sizeof(struct stretch));
}

static void even_out(struct stretch *stretch, const struct load *load)
{
    for (bool is_last = false; !is_last; stretch++, load++) {
        stretch->factor = stretch->factor > 0 ? load->work / load->ranks / stretch->factor : 1;
        is_last = stretch->end == INT64_MAX;
    }
}

void balance_paces(struct preview *preview, struct pace *paces, struct pool *pool)
{
    const struct trace *trace = preview->trace;
    struct balancing balancing = {.preview = preview, .pool = pool};
    struct stretch **of_process = allocate(trace->processes.count, sizeof(struct stretch *));
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        paces[i].is_work = nodes_of_work(&balancing, i);
        if (preview->threads[i].leads)
            of_process[preview->threads[i].process] = measure(&balancing, i, paces[i]);
    }
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        const struct thread_preview *thread = &preview->threads[i];
        if (thread->leads)
            even_out(of_process[thread->process], balancing.loads.items);
        paces[i].stretch = of_process[thread->process];
        /* An idle rank's factor is huge, and would blow up a thread that was busy meanwhile. */
        paces[i].highest_factor = thread->leads ? INFINITY : 1;
    }
    free(of_process);
    free(balancing.loads.items);
    free(balancing.stretches.items);
}
