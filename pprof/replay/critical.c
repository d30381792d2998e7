/* Walks back from the end. Where the thread under foot was released from a wait, the path goes on
 * along the thread that released it. */
#include "pprof/replay/critical.h"

#include <stdlib.h>

#include "pprof/replay/job.h"
#include "pprof/replay/wait_stack.h"

#define STRETCHES_IN_A_BATCH ((uint64_t)1 << 20)

struct taker {
    void (*take)(void *state, const struct stretch *stretch);
    void *state;
};

struct walk {
    const struct taker *taker; /* or NULL, to add up the stretches */
    struct critical_path *path;
    const struct replay *replay;
    struct roster roster;
    struct wait_stack waits;
    struct release next; /* the first after the path's end */
    LIST(struct stretch) stretches;
    size_t batch_size;
    uint32_t thread;
    trace_time now;
};

static void record_wait(struct harvest *harvest, const struct wait *wait)
{
    if (!wait->is_binding || wait->until <= harvest->scope->from)
        return;
    struct release release = {wait->until, wait->thread, wait->cause};
    WIRE_PUT(&harvest->records, release);
    /* The path cannot end on a thread that is waiting. */
    release.time = harvest->scope->to;
    if (wait->from < release.time && wait->until > release.time)
        WIRE_PUT(&harvest->records, release);
}

const struct inquiry critical_inquiry = {.name = "critical", .wait = record_wait};

static void take_releases(void *state, struct cursor records)
{
    struct walk *walk = state;
    while (cursor_left(&records)) {
        struct release release;
        WIRE_TAKE(&records, release);
        if (release.time <= walk->path->end)
            wait_stack_push(&walk->waits, release);
        else if (release.time < walk->next.time ||
                 (release.time == walk->next.time && release.cause < walk->next.cause))
            walk->next = release;
    }
}

static const struct trace_process *process_of(const struct walk *walk, uint32_t thread)
{
    return &walk->replay->trace->processes.items[walk->roster.processes[thread]];
}

static void follow_stretches(struct walk *walk)
{
    for (size_t i = 0; walk->taker && i < walk->stretches.count; i++)
        walk->taker->take(walk->taker->state, &walk->stretches.items[i]);
    if (!walk->taker)
        stretches_follow(walk->replay->trace, walk->replay->is_shared, walk->stretches.items,
                         walk->stretches.count, &walk->path->times);
    walk->stretches.count = 0;
}

static void step_back(struct walk *walk, trace_time time, uint32_t next_thread)
{
    if (time < walk->now) {
        LIST_APPEND(walk->stretches, (struct stretch){time, walk->now, walk->thread});
        walk->now = time;
    }
    walk->path->hops += next_thread != walk->thread;
    walk->thread = next_thread;
    if (walk->stretches.count >= walk->batch_size)
        follow_stretches(walk);
}

/* Before a thread began, the path runs along its process's first. */
static void leave_young_thread(struct walk *walk, trace_time time)
{
    trace_time start = walk->replay->trace->threads.items[walk->thread].start;
    uint32_t first = (uint32_t)process_of(walk, walk->thread)->first_thread;
    if (walk->thread != first && start > time)
        step_back(walk, start, first);
}

static bool is_in_span(const struct walk *walk, const struct release *release)
{
    return release->time > process_of(walk, release->thread)->span_start &&
           release->time >= process_of(walk, release->cause)->span_start;
}

/* Each release of one moment is used once at most, so that no trace can make a loop of them. */
static void follow_releases(struct walk *walk, struct release *releases, size_t count)
{
    leave_young_thread(walk, releases->time);
    for (size_t i = 0; i < count;) {
        if (releases[i].thread == walk->thread && is_in_span(walk, &releases[i])) {
            step_back(walk, releases[i].time, releases[i].cause);
            releases[i] = releases[--count];
            i = 0;
        } else {
            i++;
        }
    }
}

static const struct trace_process *last_to_finish(const struct trace *trace)
{
    const struct trace_process *last = NULL;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct trace_process *process = &trace->processes.items[i];
        if (process->thread_count && (!last || process->span_end > last->span_end))
            last = process;
    }
    return last;
}

static void walk_back(struct walk *walk)
{
    struct release *releases;
    for (size_t count; (count = wait_stack_pop(&walk->waits, &releases));)
        follow_releases(walk, releases, count);
    trace_time from = walk->replay->scope.from, start = process_of(walk, walk->thread)->span_start;
    start = start > from ? start : from;
    leave_young_thread(walk, start);
    step_back(walk, start, walk->thread);
    follow_stretches(walk);
    walk->path->start = walk->now;
}

static bool find(struct critical_path *path, struct replay *replay, const struct taker *taker,
                 struct messages *messages)
{
    *path = (struct critical_path){.times.value_size = sizeof(trace_time)};
    const struct trace_process *last = last_to_finish(replay->trace);
    if (!last || replay->scope.from >= last->span_end)
        return FAIL(messages, "nothing was traced between MPI_Init and MPI_Finalize in that time");
    bool is_cut = replay->scope.to < last->span_end;
    path->end = is_cut ? replay->scope.to : last->span_end;
    struct walk walk = {.taker = taker,
                        .path = path,
                        .replay = replay,
                        .roster = roster_of(replay->trace),
                        .next.time = END_OF_TIME,
                        .batch_size = replay_batch_size(STRETCHES_IN_A_BATCH),
                        .now = path->end};
    replay->inquiry = &critical_inquiry;
    replay->scope.ranks = (struct rank_set){0};
    replay->state = &walk;
    replay->take = take_releases;
    replay_run(replay);
    replay->state = NULL;

    /* A window's path ends on the thread that others need next. */
    walk.thread =
        is_cut && walk.next.time < END_OF_TIME ? walk.next.cause : (uint32_t)last->first_thread;
    walk_back(&walk);
    int error = walk.waits.error;
    wait_stack_free(&walk.waits);
    roster_free(&walk.roster);
    free(walk.stretches.items);
    return !error || FAIL(messages,
                          "cannot keep the waits in a temporary file: %s; set TMPDIR to a folder "
                          "with room, or choose a window with --from and --to",
                          strerror(error));
}

bool critical_path_find(struct critical_path *path, struct replay *replay,
                        struct messages *messages)
{
    return find(path, replay, NULL, messages);
}

bool critical_path_trace(struct replay *replay,
                         void (*take)(void *state, const struct stretch *stretch), void *state,
                         struct messages *messages)
{
    struct critical_path path;
    return find(&path, replay, &(struct taker){take, state}, messages);
}
