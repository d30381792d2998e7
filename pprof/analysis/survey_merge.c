/* Joins the surveys of consecutive blocks of ranks. */
#include <math.h>
#include <stdlib.h>

#include "pprof/analysis/survey.h"
#include "pprof/util/wire.h"

static const size_t spread_offsets[] = {
    offsetof(struct survey, wall_s),         offsetof(struct survey, paused_s),
    offsetof(struct survey, timer_cost_s),   offsetof(struct survey, whole.length_s),
    offsetof(struct survey, whole.useful_s), offsetof(struct survey, span.length_s),
    offsetof(struct survey, span.useful_s),
};

static void encode_rank_sets(const struct survey *survey, struct buffer *out)
{
    wire_put_ranks(out, &survey->ranks);
    encode_uint(out, survey->hosts.count);
    for (size_t i = 0; i < survey->hosts.count; i++) {
        encode_uint(out, *(const uint32_t *)map_key(&survey->hosts, i));
        wire_put_ranks(out, map_value(&survey->hosts, i));
    }
    encode_uint(out, survey->statuses.count);
    for (size_t i = 0; i < survey->statuses.count; i++) {
        wire_put_key(out, &survey->statuses, i);
        wire_put_ranks(out, map_value(&survey->statuses, i));
    }
}

static void merge_rank_sets(struct survey *survey, struct cursor *in,
                            const struct renumbering *numbers)
{
    wire_take_ranks(in, &survey->ranks);
    for (size_t left = decode_count(in); left > 0; left--) {
        const uint32_t *host = &numbers->hosts.items[decode_uint(in)];
        wire_take_ranks(in, map_get(&survey->hosts, host, sizeof *host));
    }
    for (size_t left = decode_count(in); left > 0; left--) {
        uint32_t status = wire_take_key(in, &survey->statuses);
        wire_take_ranks(in, map_value(&survey->statuses, status));
    }
}

static void encode_timers(const struct survey *survey, struct buffer *out)
{
    encode_uint(out, survey->timers.count);
    for (size_t i = 0; i < survey->timers.count; i++)
        encode_real(out, survey->timers.items[i].distortion);
    encode_uint(out, survey->stacks.count);
    for (size_t i = 0; i < survey->stacks.count; i++) {
        wire_put_key(out, &survey->stacks, i);
        encode_real(out, *(const double *)map_value(&survey->stacks, i));
    }
}

static void merge_timers(struct survey *survey, struct cursor *in,
                         const struct renumbering *numbers)
{
    for (size_t i = 0, count = decode_count(in); i < count; i++) {
        size_t name = numbers->names.items[i];
        struct timer_survey *timer = &LIST_RESERVE(survey->timers, name + 1)[name];
        survey->timers.count = name < survey->timers.count ? survey->timers.count : name + 1;
        timer->distortion = fmax(timer->distortion, decode_real(in));
    }
    for (size_t left = decode_count(in), count; left > 0; left--) {
        uint32_t *frames = renumbered_frames(numbers, in, &count);
        *(double *)map_get(&survey->stacks, frames, count * sizeof *frames) += decode_real(in);
        free(frames);
    }
}

static void merge_thread_use(struct thread_use *use, struct cursor *in)
{
    struct thread_use added;
    WIRE_TAKE(in, added);
    use->useful_s += added.useful_s;
    use->available_s += added.available_s;
    use->several |= added.several;
    use->has_waits |= added.has_waits;
}

static void merge_counter_flags(bool *flags, struct cursor *in, const struct renumbering *numbers)
{
    bool added[COUNTER_LIMIT];
    WIRE_TAKE(in, added);
    for (size_t i = 0; i < numbers->counters.count && i < COUNTER_LIMIT; i++)
        if (numbers->counters.items[i] < COUNTER_LIMIT)
            flags[numbers->counters.items[i]] |= added[i];
}

void survey_encode(const struct survey *survey, struct buffer *out)
{
    encode_uint(out, survey->rank_count);
    encode_uint(out, survey->thread_count);
    encode_rank_sets(survey, out);
    wire_put_keys(out, &survey->notes);
    for (size_t i = 0; i < COUNT_OF(spread_offsets); i++)
        buffer_append(out, (const char *)survey + spread_offsets[i], sizeof(struct spread));
    WIRE_PUT(out, survey->thread_use);
    WIRE_PUT(out, survey->counter_measured);
    WIRE_PUT(out, survey->counter_moved);
    encode_timers(survey, out);
    similarity_encode(&survey->similarity, out);
}

void survey_merge(struct survey *survey, struct cursor *in, const struct renumbering *numbers)
{
    survey->rank_count += decode_uint(in);
    survey->thread_count += decode_uint(in);
    merge_rank_sets(survey, in, numbers);
    wire_take_keys(in, &survey->notes);
    for (size_t i = 0; i < COUNT_OF(spread_offsets); i++) {
        struct spread added;
        WIRE_TAKE(in, added);
        spread_merge((struct spread *)((char *)survey + spread_offsets[i]), &added, 0);
    }
    merge_thread_use(&survey->thread_use, in);
    merge_counter_flags(survey->counter_measured, in, numbers);
    merge_counter_flags(survey->counter_moved, in, numbers);
    merge_timers(survey, in, numbers);
    similarity_merge(&survey->similarity, in);
}
