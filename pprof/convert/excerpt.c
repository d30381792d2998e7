#include "pprof/convert/excerpt.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/heap/timeline.h"
#include "pprof/trace/index.h"
#include "pprof/util/progress.h"
#include "pprof/util/units.h"

/* For each rank, in the window. */
#define HEAP_POINTS 10000
#define MOST_HEAP_POINTS 1000000

static trace_time time_given(struct optional_real seconds, trace_time otherwise)
{
    return seconds.given ? llround(fmin(seconds.value * 1e9, (double)LATEST_TIME)) : otherwise;
}

bool excerpt_open(struct excerpt *excerpt, struct study *study)
{
    *excerpt = (struct excerpt){.study = study};
    struct trace *trace = &excerpt->trace;
    /* A heap profile is of the whole run, whatever the window. */
    struct trace_window window = study->window;
    study->window = (struct trace_window){0};
    heap_run_find(&excerpt->heap, study);
    study->window = window;
    if (!trace_open_indexed(trace, &study->run, window.index, study->messages))
        return false;
    excerpt->from = time_given(study->query->trace.from, 0);
    excerpt->to = time_given(study->query->trace.to, trace->end);
    excerpt->to = excerpt->to < trace->end ? excerpt->to : trace->end;
    excerpt->is_window = excerpt->from > 0 || excerpt->to < trace->end;
    bool has_events = false;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        if (!study_selects(study, thread->rank))
            continue;
        LIST_APPEND(excerpt->threads, i);
        has_events |= thread->start <= excerpt->to && thread->end >= excerpt->from;
    }
    return (has_events && excerpt->from <= excerpt->to) ||
           FAIL(study->messages,
                "nothing to export: those ranks have no events in that time; the trace of %s runs "
                "from 0 to %s",
                study->run.folder, readable_seconds(1e-9 * (double)trace->end).text);
}

void excerpt_close(struct excerpt *excerpt)
{
    heap_run_close(&excerpt->heap);
    trace_close(&excerpt->trace);
    free(excerpt->threads.items);
}

const char *excerpt_host(const struct excerpt *excerpt, uint32_t rank)
{
    uint32_t host = run_host_of(&excerpt->study->run, rank);
    return host == NO_INDEX ? "unknown" : study_host(excerpt->study, host);
}

const char *excerpt_text(const struct excerpt *excerpt, const struct event *event)
{
    if (event_is_counter(event))
        return map_key(&excerpt->study->run.catalog.counters, event->counter.counter);
    struct event copy = *event;
    return event_text(&copy) ? *event_text(&copy) : NULL;
}

struct heap_curve {
    struct timeline timeline;
    size_t next;
    const struct clock_map *clock;
    double first_tick, ticks_per_second;
    uint64_t bytes; /* the latest given, plus 1 */
};

static struct heap_curve curve_of(struct excerpt *excerpt, const struct heap_rank *rank)
{
    const struct run *run = &excerpt->study->run;
    double share = ((double)(excerpt->to - excerpt->from) + 1) / ((double)excerpt->trace.end + 1);
    struct playing playing;
    playing_start(&playing, &excerpt->heap, rank);
    struct heap_curve curve = {
        .timeline = timeline_of(&playing, (size_t)fmin(HEAP_POINTS / share, MOST_HEAP_POINTS)),
        .clock = &trace_index_find(excerpt->trace.index, rank->rank)->clock,
        .first_tick = (double)run->index.profiles.items[run_member(run, rank->rank)->next_chunk]
                          .header.first_tick,
        .ticks_per_second = rank->process.ticks_per_second,
    };
    playing_stop(&playing);
    return curve;
}

/* Gives the points up to `until`. Those before `since`, when nothing was traced, count as one. */
static void play_heap(struct heap_curve *curve, trace_time since, trace_time until,
                      void (*take)(void *, const struct event *), void *state)
{
    struct event event = {.kind = EVENT_VALUE, .value.name = HEAP_VALUE};
    bool is_held = false;
    for (; curve->next < curve->timeline.points.count; curve->next++) {
        const struct heap_point *point = &curve->timeline.points.items[curve->next];
        double tick = curve->first_tick + point->time_s * curve->ticks_per_second;
        trace_time time = clock_time(curve->clock, (int64_t)fmin(tick, (double)LAST_MOMENT));
        if (time > until)
            break;
        if (point->level.bytes + 1 == curve->bytes)
            continue;
        if (is_held && time >= since)
            take(state, &event);
        curve->bytes = point->level.bytes + 1;
        event.time = time > since ? time : since;
        event.value.value = (double)point->level.bytes;
        is_held = true;
    }
    if (is_held)
        take(state, &event);
}

void excerpt_play(struct excerpt *excerpt, size_t place, bool events_only,
                  void (*take)(void *state, const struct event *event), void *state)
{
    const struct trace_thread *thread = excerpt_thread(excerpt, place);
    progress_show(place, excerpt->threads.count, "threads");
    const struct heap_rank *rank = thread->number || events_only || !excerpt->heap.ranks.count
                                       ? NULL
                                       : heap_run_rank(&excerpt->heap, thread->rank);
    struct heap_curve curve = rank ? curve_of(excerpt, rank) : (struct heap_curve){0};
    struct trace_reader *reader = trace_reader_open(&excerpt->trace, excerpt->threads.items[place],
                                                    excerpt->from, excerpt->to);
    const struct event *events;
    size_t depth = 0;
    trace_time latest = 0;
    bool follows_counter = false;
    for (size_t count; (count = trace_reader_next(reader, &events));)
        for (size_t i = 0; i < count; i++) {
            struct event event = events[i];
            if (rank && depth && !follows_counter)
                play_heap(&curve, latest, event.time, take, state);
            if (event_is_counter(&event))
                event.variety = (uint8_t)catalog_counter_flags(&excerpt->study->run.catalog,
                                                               event.counter.counter);
            take(state, &event);
            depth += (size_t)((event.kind == EVENT_ENTER) - (event.kind == EVENT_LEAVE));
            latest = event.time;
            follows_counter = event.kind == EVENT_COUNTER;
        }
    trace_reader_close(reader);
    free(curve.timeline.points.items);
}
