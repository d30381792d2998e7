#include "pprof/analysis/traffic.h"

#include <stdlib.h>

#include "pprof/analysis/pass.h"

void traffic_add(struct traffic *sum, const struct traffic *added)
{
    if (sum->messages == 0 || added->shortest < sum->shortest)
        sum->shortest = added->shortest;
    if (added->longest > sum->longest)
        sum->longest = added->longest;
    sum->messages += added->messages;
    sum->bytes += added->bytes;
}

enum shading {
    SHADE_BYTES,
    SHADE_MESSAGES,
    SHADE_MIN,
    SHADE_MEAN,
    SHADE_MAX
};

static const struct {
    const char *word, *heading;
} shadings[] = {
    [SHADE_BYTES] = {"bytes", "Bytes sent"},   [SHADE_MESSAGES] = {"messages", "Messages sent"},
    [SHADE_MIN] = {"min", "Shortest message"}, [SHADE_MEAN] = {"mean", "Mean message length"},
    [SHADE_MAX] = {"max", "Longest message"},
};

static enum shading choose_shading(const char *word)
{
    for (size_t i = 0; word && i < COUNT_OF(shadings); i++)
        if (strcmp(word, shadings[i].word) == 0)
            return (enum shading)i;
    return SHADE_BYTES;
}

static double shade_value(const struct traffic *traffic, enum shading shading)
{
    switch (shading) {
    case SHADE_MESSAGES:
        return (double)traffic->messages;
    case SHADE_MIN:
        return (double)traffic->shortest;
    case SHADE_MEAN:
        return (double)traffic->bytes / (double)traffic->messages;
    case SHADE_MAX:
        return (double)traffic->longest;
    default:
        return (double)traffic->bytes;
    }
}

/* The bins are numbered row after row, and only those with messages are kept. */
static void fill_bins(struct study *study, const struct matrix *matrix, struct map *bins)
{
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));) {
        for (size_t i = 0; i < profile->flows.count; i++) {
            const struct flow *flow = &profile->flows.items[i];
            size_t column = (size_t)flow->destination / matrix->ranks_per_cell;
            size_t bin = profile->rank / matrix->ranks_per_cell * matrix->side + column;
            if (flow->destination >= 0 && column < matrix->side && flow->traffic.messages)
                traffic_add(map_get(bins, &bin, sizeof bin), &flow->traffic);
        }
    }
}

static void gather_bins(struct study *part, struct cursor setup, struct buffer *out)
{
    struct matrix matrix = {.side = decode_uint(&setup)};
    matrix.ranks_per_cell = (uint32_t)decode_uint(&setup);
    struct map bins = {.value_size = sizeof(struct traffic)};
    fill_bins(part, &matrix, &bins);
    for (size_t i = 0; i < bins.count; i++) {
        wire_put_key(out, &bins, i);
        buffer_append(out, map_value(&bins, i), sizeof(struct traffic));
    }
    map_clear(&bins);
}

const struct pass grid_pass = {.name = "grid", .gather = gather_bins};

static bool merge_bins(void *bins, struct block_result *result)
{
    while (cursor_left(&result->content)) {
        uint32_t index = wire_take_key(&result->content, bins);
        struct traffic traffic;
        WIRE_TAKE(&result->content, traffic);
        traffic_add(map_value(bins, index), &traffic);
    }
    return true;
}

static struct map bins_of(struct study *study, const struct matrix *matrix)
{
    struct map bins = {.value_size = sizeof(struct traffic)};
    struct buffer setup = {0};
    encode_uint(&setup, matrix->side);
    encode_uint(&setup, matrix->ranks_per_cell);
    if (!study_share(study, &grid_pass, &setup, merge_bins, &bins))
        fill_bins(study, matrix, &bins);
    buffer_free(&setup);
    return bins;
}

void traffic_draw_grid(struct study *study)
{
    enum shading shading = choose_shading(study->query->shade);
    uint32_t last_rank = study->run.size - 1;
    struct matrix matrix = {
        .heading = shadings[shading].heading,
        .ranks_per_cell = last_rank / (uint32_t)study->sink->matrix_side + 1,
        .unit = shading == SHADE_MESSAGES ? UNIT_COUNT : UNIT_BYTES,
    };
    matrix.side = last_rank / matrix.ranks_per_cell + 1;
    size_t count = matrix.side * matrix.side;
    struct map bins = bins_of(study, &matrix);
    double *values = allocate(count, sizeof *values);
    for (size_t bin = 0; bin < count; bin++) {
        uint32_t index = map_find(&bins, &bin, sizeof bin);
        values[bin] = index == NO_INDEX ? -1 : shade_value(map_value(&bins, index), shading);
    }
    matrix.values = values;
    if (bins.count)
        study->sink->matrix(study->sink, &matrix);
    free(values);
    map_clear(&bins);
}
