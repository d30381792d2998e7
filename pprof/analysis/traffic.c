#include "pprof/analysis/traffic.h"

#include <stdlib.h>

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

static bool fill_bins(struct study *study, const struct matrix *matrix, struct traffic *bins)
{
    bool any = false;
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));) {
        struct traffic *row = &bins[profile->rank / matrix->ranks_per_cell * matrix->side];
        for (size_t i = 0; i < profile->flows.count; i++) {
            const struct flow *flow = &profile->flows.items[i];
            size_t column = (size_t)flow->destination / matrix->ranks_per_cell;
            if (flow->destination >= 0 && column < matrix->side && flow->traffic.messages) {
                traffic_add(&row[column], &flow->traffic);
                any = true;
            }
        }
    }
    return any;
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
    struct traffic *bins = allocate(count, sizeof *bins);
    double *values = allocate(count, sizeof *values);
    if (fill_bins(study, &matrix, bins)) {
        for (size_t i = 0; i < count; i++)
            values[i] = bins[i].messages ? shade_value(&bins[i], shading) : -1;
        matrix.values = values;
        study->sink->matrix(study->sink, &matrix);
    }
    free(values);
    free(bins);
}
