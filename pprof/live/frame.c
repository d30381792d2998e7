#include "pprof/live/frame.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/clock.h"
#include "lib/format/monitor.h"
#include "pprof/analysis/sites.h"
#include "pprof/analysis/throttling.h"
#include "pprof/live/sighting.h"
#include "pprof/model/status.h"
#include "pprof/util/order.h"

struct taking {
    struct frame *frame;
    struct study *study;
    LIST(struct activity) timers; /* numbered like the catalog's names */
};

static uint32_t text_number(struct map *texts, const char *text)
{
    return map_index(texts, text, strlen(text));
}

static uint32_t place_number(struct taking *taking, const struct thread *thread, struct pool *pool)
{
    const char *place = thread_place(thread, &taking->study->run.catalog, pool);
    const struct mpi_call *call = place ? thread->nodes[thread->open_node].mpi : NULL;
    const char *line =
        call ? place_line(place_of_call(taking->study, call->frames, call->frame_count).frame, pool)
             : NULL;
    return text_number(&taking->frame->texts, line    ? pool_printf(pool, "%s at %s", place, line)
                                              : place ? place
                                                      : "");
}

static void add_thread(struct taking *taking, const struct profile *profile,
                       const struct thread *thread, struct activity *of_rank)
{
    for (const struct node *node = thread->nodes; node < thread->nodes + thread->node_count;
         node++) {
        struct activity *timer = &taking->timers.items[node->name];
        uint64_t sent = node->mpi ? node->mpi->bytes_sent : 0,
                 received = node->mpi ? node->mpi->bytes_received : 0;
        uint64_t calls = node == thread->nodes ? 0 : node->calls;
        timer->seconds += profile_seconds(profile, node->own_ticks);
        timer->calls += calls;
        timer->bytes_sent += sent;
        timer->bytes_received += received;
        of_rank->calls += calls;
        of_rank->bytes_sent += sent;
        of_rank->bytes_received += received;
    }
}

static void add_rank(void *context, const struct sighting *sighting)
{
    struct taking *taking = context;
    struct frame *frame = taking->frame;
    const struct profile *profile = sighting->profile;
    const struct process *process = &profile->process;
    struct pool pool = {0};
    /* A fresh profile proves that it runs, whatever the two hosts' clocks say. */
    bool is_running =
        sighting->is_fresh ? process->status == STATUS_RUNNING : process_is_running(process);
    bool is_paused = is_running && attributes_find(&profile->attributes, PAUSED_ATTRIBUTE);
    struct rank_state state = {
        .rank = profile->rank,
        .host = text_number(&frame->hosts, study_host(taking->study, process->host)),
        .status = text_number(&frame->texts, !is_running ? profile_status(profile, &pool)
                                             : is_paused ? "paused"
                                                         : "running"),
        .place = process->status == STATUS_COMPLETE
                     ? text_number(&frame->texts, "")
                     : place_number(taking, &profile->threads.items[0], &pool),
        .is_running = is_running,
        .is_paused = is_paused,
        .is_fresh = sighting->is_fresh,
        .wall_s = profile_seconds(profile, process->wall_ticks),
        .activity = {.seconds = profile_seconds(profile, profile_measured_ticks(profile)),
                     .mpi_s = profile_seconds(profile, profile->threads.items[0].mpi_ticks)},
    };
    if (!sighting->is_fresh)
        state.age_s = fmax(
            0, ((double)clock_nanoseconds(CLOCK_REALTIME) - (double)process->started_ns) / 1e9 -
                   state.wall_s);
    else
        *(struct host_load *)map_value(&frame->hosts, state.host) = sighting->load;
    state.changed_s = state.wall_s;

    LIST_RESERVE(taking->timers, taking->study->run.catalog.names.count);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        add_thread(taking, profile, thread, &state.activity);
        if (is_running && i > 0 && thread->open_node != NO_INDEX && thread->open_node > 0)
            LIST_APPEND(frame->threads,
                        (struct thread_state){state.rank, place_number(taking, thread, &pool)});
    }
    frame->running += is_running;
    LIST_APPEND(frame->ranks, state);
    pool_free(&pool);
}

static int by_rank(const void *first, const void *second)
{
    const struct rank_state *a = first;
    const struct rank_state *b = second;
    return COMPARE(a->rank, b->rank);
}

const struct rank_state *frame_rank(const struct frame *frame, uint32_t rank)
{
    return frame->ranks.count ? bsearch(&(struct rank_state){.rank = rank}, frame->ranks.items,
                                        frame->ranks.count, sizeof(struct rank_state), by_rank)
                              : NULL;
}

static void measure_stillness(struct frame *frame, const struct frame *before)
{
    for (struct rank_state *state = frame->ranks.items;
         state < frame->ranks.items + frame->ranks.count; state++) {
        const struct rank_state *earlier = frame_rank(before, state->rank);
        if (earlier && state->is_running && !state->is_paused && !earlier->is_paused &&
            earlier->activity.calls == state->activity.calls && earlier->wall_s <= state->wall_s)
            state->changed_s = earlier->changed_s;
    }
}

static void keep_timers(struct frame *frame, const struct taking *taking)
{
    for (size_t i = 0; i < taking->study->run.catalog.names.count && i < taking->timers.capacity;
         i++) {
        const char *name = study_name(taking->study, i)->text;
        const struct activity *added = &taking->timers.items[i];
        struct activity *timer = map_get(&frame->timers, name, strlen(name));
        timer->seconds += added->seconds;
        timer->calls += added->calls;
        timer->bytes_sent += added->bytes_sent;
        timer->bytes_received += added->bytes_received;
    }
}

void frame_take(struct frame *frame, struct study *study, const struct frame *before)
{
    *frame = NO_FRAME;
    struct taking taking = {.frame = frame, .study = study};
    sight_ranks(study, add_rank, &taking);
    frame->job_size = study->run.size;
    if (frame->ranks.count)
        qsort(frame->ranks.items, frame->ranks.count, sizeof(struct rank_state), by_rank);
    measure_stillness(frame, before);
    keep_timers(frame, &taking);
    throttling_find(study);
    free(taking.timers.items);
}

bool frame_follows(const struct frame *frame, const struct frame *before)
{
    bool follows = frame->ranks.count == before->ranks.count, has_advanced = false;
    for (size_t i = 0; follows && i < frame->ranks.count; i++) {
        const struct rank_state *now = &frame->ranks.items[i], *then = &before->ranks.items[i];
        follows = now->rank == then->rank && now->wall_s >= then->wall_s;
        has_advanced |= now->wall_s > then->wall_s;
    }
    return follows && has_advanced;
}

void frame_free(struct frame *frame)
{
    free(frame->ranks.items);
    free(frame->threads.items);
    map_clear(&frame->timers);
    map_clear(&frame->hosts);
    map_clear(&frame->texts);
    *frame = NO_FRAME;
}
