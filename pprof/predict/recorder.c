#include "pprof/predict/recorder.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/convert/fields.h"

struct track {
    struct copied_thread copied;
    struct trace_reader *reader;
    const struct event *events;
    size_t held;    /* of those */
    uint64_t taken; /* in all */
    struct pacer pacer;
    double now;                       /* predicted, for the pacer's time */
    trace_time counted_until, useful; /* as written */
};

struct recorder {
    struct native_copy *copy;
    const struct preview *preview;
    struct track *tracks;
    struct pool pool;
};

struct recorder *recorder_open(struct native_copy *copy, const struct network *network,
                               bool renames_hosts, const struct pace *paces)
{
    const struct preview *preview = network->preview;
    const struct trace *trace = preview->trace;
    struct recorder *recorder = allocate(1, sizeof *recorder);
    *recorder =
        (struct recorder){copy, preview, allocate(trace->threads.count, sizeof(struct track)), {0}};
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *source = &trace->threads.items[i];
        const struct thread_preview *counted = &preview->threads[i];
        recorder->tracks[i] = (struct track){
            .copied.source = source,
            .reader = trace_reader_open(trace, i, preview->from, preview->to),
            .pacer = {.nodes = source->nodes, .pace = paces[i], .now = counted->from},
            .now = (double)counted->from,
            .counted_until = counted->from - preview->from,
        };
        if (renames_hosts)
            recorder->tracks[i].copied.host =
                pool_printf(&recorder->pool, "host%u", network->hosts[counted->process]);
    }
    return recorder;
}

void recorder_close(struct recorder *recorder)
{
    for (size_t i = 0; i < recorder->preview->trace->threads.count; i++) {
        trace_reader_close(recorder->tracks[i].reader);
        copied_thread_free(&recorder->tracks[i].copied);
    }
    free(recorder->tracks);
    pool_free(&recorder->pool);
    free(recorder);
}

static trace_time written_time(const struct recorder *recorder, double time)
{
    return llround(fmin(time, (double)LATEST_TIME)) - recorder->preview->from;
}

/* Transfers stay at the ends of a call, and all else keeps its place in proportion. */
static double time_in_step(const struct event *event, const struct step *step, double enter,
                           double exit)
{
    if (event->kind == EVENT_SEND || event->kind == EVENT_POST)
        return enter;
    if (event->kind >= EVENT_RECEIVE && event->kind <= EVENT_ONE_SIDED)
        return exit;
    if (step->exit == step->enter)
        return event->kind == EVENT_LEAVE ? exit : enter;
    trace_time into = time_within(event->time, step->enter, step->exit) - step->enter;
    return enter + (exit - enter) * ((double)into / (double)(step->exit - step->enter));
}

static void write_event(struct recorder *recorder, struct track *track, struct event event,
                        double time, double flush_pace)
{
    bool is_last = event.time >= track->copied.source->end || event.time >= recorder->preview->to;
    event.time = written_time(recorder, time);
    /* Or the thread's end would read as the tracing being switched off. */
    if (event.kind == EVENT_LEAVE && event.node == 0 && is_last)
        event.flags = 0;
    if (event.kind == EVENT_FLUSH)
        event.flush_duration = (trace_time)((double)event.flush_duration * flush_pace);
    if (event.kind != EVENT_FLUSH || event.flush_duration)
        native_copy_event(recorder->copy, &track->copied, &event);
}

/* The writer could work this out only if it knew the span's end in advance. */
static void count_useful(struct track *track, trace_time until)
{
    if (until <= track->counted_until)
        return;
    if (!track->pacer.nodes[track->pacer.node].is_overhead)
        track->useful += until - track->counted_until;
    track->counted_until = until;
}

void recorder_take(struct recorder *recorder, uint32_t thread, const struct step *step,
                   double enter, double exit)
{
    struct track *track = &recorder->tracks[thread];
    const struct thread_preview *counted = &recorder->preview->threads[thread];
    double stretch = fmin((exit - enter) / fmax((double)(step->exit - step->enter), 1), 1);
    for (; track->taken < step->end_event; track->taken++, track->events++, track->held--) {
        if (!track->held && !(track->held = trace_reader_next(track->reader, &track->events)))
            break;
        const struct event *event = track->events;
        trace_time within = time_within(event->time, counted->from, counted->to);
        bool is_inside = track->taken >= step->first_event;
        track->now += pacer_advance(&track->pacer, within);
        double time = is_inside ? time_in_step(event, step, enter, exit) : track->now;
        /* Outside the span, time passes as it did. */
        if (event->time < within)
            time = (double)event->time;
        else if (step->kind == STEP_END && event->time >= counted->to)
            time = exit;
        count_useful(track, written_time(recorder, time));
        pacer_follow(&track->pacer, event);
        if (event->time > within)
            time += (double)(event->time - within);
        write_event(recorder, track, *event, time,
                    is_inside ? stretch : track->pacer.pace.in_flush);
    }
    pacer_advance(&track->pacer, step->exit);
    track->now = exit;
    if (step->kind == STEP_END && counted->leads) {
        uint32_t rank = track->copied.source->rank;
        trace_writer_span(recorder->copy->writer, rank, counted->from - recorder->preview->from,
                          written_time(recorder, exit));
        trace_writer_useful(recorder->copy->writer, rank, track->useful);
    }
}
