#include "pprof/analysis/event_sums.h"

#include <math.h>
#include <stdlib.h>

static void append_path(struct buffer *key, const struct study *study, const struct thread *thread,
                        uint32_t leaf)
{
    LIST(uint32_t) upwards = {0};
    for (uint32_t node = leaf; node != 0; node = thread->nodes[node].parent)
        LIST_APPEND(upwards, node);
    buffer_append_text(key, ROOT_NAME);
    while (upwards.count > 0) {
        uint32_t name = thread->nodes[upwards.items[--upwards.count]].name;
        buffer_printf(key, " => %s", study_name(study, name)->text);
    }
    free(upwards.items);
}

/* Chan's rule for joining two sets of values. */
static void merge(struct user_event *sum, const struct user_event *part)
{
    if (sum->count == 0) {
        *sum = *part;
        return;
    }
    double share = (double)part->count / ((double)sum->count + (double)part->count);
    double distance = part->mean - sum->mean;
    sum->squares += part->squares + distance * distance * (double)sum->count * share;
    sum->mean += distance * share;
    sum->min = fmin(sum->min, part->min);
    sum->max = fmax(sum->max, part->max);
    sum->count += part->count;
}

void event_sums_add(struct map *sums, const struct study *study, const struct thread *thread)
{
    struct buffer key = {0};
    for (size_t i = 0; i < thread->event_count; i++) {
        const struct user_event *event = &thread->events[i];
        buffer_clear(&key);
        buffer_append(&key, event->name, strlen(event->name) + 1);
        if (event->node != NO_INDEX)
            append_path(&key, study, thread, event->node);
        if (key.failed)
            out_of_memory();
        merge(map_get(sums, key.bytes, key.size), event);
    }
    buffer_free(&key);
}

void event_sums_encode(const struct map *sums, struct buffer *out)
{
    encode_uint(out, sums->count);
    for (size_t i = 0; i < sums->count; i++) {
        wire_put_key(out, sums, i);
        buffer_append(out, map_value(sums, i), sizeof(struct user_event));
    }
}

void event_sums_merge(struct map *sums, struct cursor *in)
{
    for (size_t left = decode_count(in); left > 0; left--) {
        uint32_t index = wire_take_key(in, sums);
        struct user_event event;
        WIRE_TAKE(in, event);
        event.name = NULL;
        merge(map_value(sums, index), &event);
    }
}

/* Huge values can overflow in their squares. */
static struct cell finite_cell(double value)
{
    return isfinite(value) ? real_cell(value) : EMPTY_CELL;
}

struct event_cells event_sums_cells(const struct map *sums, size_t index, struct pool *pool)
{
    const struct user_event *event = map_value(sums, index);
    const char *name = map_key(sums, index), *path = name + strlen(name) + 1;
    double count = (double)event->count;
    return (struct event_cells){
        .name = text_cell(name),
        .path = text_cell(*path ? path : NULL),
        .label = text_cell(*path ? pool_printf(pool, "%s : %s", name, path) : name),
        .count = count_cell(event->count),
        .min = finite_cell(event->min),
        .max = finite_cell(event->max),
        .mean = finite_cell(event->mean),
        .deviation = finite_cell(sqrt(event->squares / count)),
        .total = finite_cell(event->mean * count),
    };
}
