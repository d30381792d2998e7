/* The route `counter`: for each column, a counter's rate over all of a scene's threads, or the mean
 * of a user event's values. */
#include <stdlib.h>

#include "pprof/parallel/ordered_map.h"
#include "pprof/view/routes.h"
#include "pprof/view/scene.h"

/* Readings this far outside the scene, in its lengths, still tell the rate at its edges. */
#define MARGIN 1

struct bin {
    double sum, count;
};

struct series {
    const struct scene *scene;
    uint32_t counter; /* or NO_INDEX for an event */
    const char *event;
    struct bin *bins;
};

/* A change between two readings is shared out in proportion to time. */
static void spread(const struct scene *scene, struct bin *bins, trace_time from, trace_time to,
                   double change)
{
    if (to < scene->from || from >= scene->to)
        return;
    double width = scene_column_ns(scene), length = (double)(to - from);
    double start = (double)(from - scene->from), end = (double)(to - scene->from);
    for (size_t at = scene_column_at(scene, from); at <= scene_column_at(scene, to); at++) {
        double left = (double)at * width, right = left + width;
        double shared = (end < right ? end : right) - (start > left ? start : left);
        bins[at].sum += length > 0 ? change * shared / length : change;
        bins[at].count++;
    }
}

static bool read_thread(void *context, struct cursor task, struct buffer *result)
{
    const struct series *series = context;
    const struct scene *scene = series->scene;
    size_t thread = decode_uint(&task);
    trace_time margin = series->event ? 0 : MARGIN * (scene->to - scene->from);
    struct trace_reader *reader = trace_reader_open(
        scene->trace, thread, scene->from > margin ? scene->from - margin : 0, scene->to + margin);
    struct bin *bins = allocate(scene->columns, sizeof *bins);
    struct event last = {.time = -1};
    const struct event *events;
    for (size_t count; last.time < scene->to && (count = trace_reader_next(reader, &events));)
        for (const struct event *event = events; event < events + count; event++) {
            if (event->kind == EVENT_VALUE && series->event) {
                if (strcmp(event->value.name, series->event) == 0)
                    spread(scene, bins, event->time, event->time, event->value.value);
            } else if (event->kind == EVENT_COUNT && event->counter.counter == series->counter) {
                spread(scene, bins, event->time, event->time, (double)event->counter.value);
            } else if (event->kind == EVENT_COUNTER && event->counter.counter == series->counter) {
                if (last.time >= 0)
                    spread(scene, bins, last.time, event->time,
                           (double)event->counter.value - (double)last.counter.value);
                last = *event;
            }
        }
    trace_reader_close(reader);
    buffer_append(result, bins, scene->columns * sizeof *bins);
    free(bins);
    return true;
}

static void describe_thread(void *state, size_t block, struct buffer *task)
{
    encode_uint(task, ((const struct series *)state)->scene->threads.items[block]);
}

static bool add_thread(void *state, size_t block, struct cursor result)
{
    (void)block;
    for (struct bin *bin = ((struct series *)state)->bins, added; cursor_left(&result); bin++) {
        WIRE_TAKE(&result, added);
        bin->sum += added.sum;
        bin->count += added.count;
    }
    return true;
}

void answer_counter(struct exchange *exchange, const struct scene *scene)
{
    static const struct job job = {"view counter", read_thread};
    const struct catalog *catalog = &exchange->run->study.run.catalog;
    const char *name = request_value(exchange->request, "name");
    struct series series = {
        .scene = scene,
        .counter = name ? map_find(&catalog->counters, name, strlen(name)) : NO_INDEX,
        .event = name ? NULL : request_value(exchange->request, "event"),
        .bins = pool_allocate(&exchange->pool, scene->columns, sizeof(struct bin)),
    };
    if (series.counter == NO_INDEX && !series.event) {
        messages_add(&exchange->messages, SEVERITY_ERROR,
                     "the run has no such counter; `profrun --counters LIST` measures them");
        return;
    }
    ordered_map(&(struct plan){.job = &job,
                               .context = &series,
                               .stays_here = true,
                               .block_count = scene->threads.count,
                               .state = &series,
                               .describe = describe_thread,
                               .merge = add_thread});
    double width_s = scene_column_ns(scene) / 1e9;
    bool is_time = name && catalog_counter_flags(catalog, series.counter) & COUNTER_NANOSECONDS;
    struct table table = exchange_table(exchange, "points", "from_s,to_s,value");
    for (size_t i = 0; i < scene->columns; i++) {
        const struct bin *bin = &series.bins[i];
        double from_s = seconds_of(scene->from) + (double)i * width_s;
        if (bin->count > 0)
            TABLE_PUT(&table, real_cell(from_s), real_cell(from_s + width_s),
                      ratio_cell(bin->sum, name ? width_s * (is_time ? 1e9 : 1) : bin->count));
    }
    table_finish(&table);
}
