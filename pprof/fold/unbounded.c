#include "pprof/fold/unbounded.h"

#include <math.h>
#include <stdlib.h>

#define MOST_KNOTS 50
#define SAMPLES_PER_KNOT 15
#define SWEEPS 4000
#define SMOOTHING 1e-3

/* From the sample before to that of a row. */
struct leap {
    double from, to; /* positions */
    double turns;    /* iterations between them; 0 if there is no sample before */
};

struct unbounded {
    size_t width;
    LIST(struct leap) leaps;
    LIST(double) gains; /* a row for each leap; NAN where a counter was not read */
    int64_t *previous;
    double position, whole_turns;
    bool has_previous;
};

struct unbounded *unbounded_new(size_t counters)
{
    struct unbounded *unbounded = allocate(1, sizeof *unbounded);
    unbounded->width = counters;
    unbounded->previous = allocate(counters, sizeof *unbounded->previous);
    return unbounded;
}

void unbounded_free(struct unbounded *unbounded)
{
    if (!unbounded)
        return;
    free(unbounded->leaps.items);
    free(unbounded->gains.items);
    free(unbounded->previous);
    free(unbounded);
}

void unbounded_next_instance(struct unbounded *unbounded, bool is_folded)
{
    unbounded->whole_turns++;
    unbounded->has_previous &= is_folded;
}

void unbounded_add(struct unbounded *unbounded, const int64_t *counters, double position,
                   size_t row)
{
    size_t width = unbounded->width;
    if (row != SIZE_MAX) {
        double turns = unbounded->whole_turns + position - unbounded->position;
        unbounded->leaps.count += row == unbounded->leaps.count;
        LIST_RESERVE(unbounded->leaps, row + 1)
        [row] = (struct leap){unbounded->position, position, unbounded->has_previous ? turns : 0};
        double *gains = LIST_RESERVE(unbounded->gains, (row + 1) * width) + row * width;
        for (size_t i = 0; i < width; i++)
            gains[i] = !unbounded->has_previous || counters[i] == NO_VALUE ||
                               unbounded->previous[i] == NO_VALUE
                           ? NAN
                           : (double)counters[i] - (double)unbounded->previous[i];
    }
    for (size_t i = 0; i < width; i++)
        unbounded->previous[i] = counters[i];
    unbounded->position = position;
    unbounded->whole_turns = 0;
    unbounded->has_previous = true;
}

/* How far a counter is ahead of an even pace, at equal knots round the iteration; 0 at the first.
 */
struct lead {
    size_t knots;
    double values[MOST_KNOTS];
};

struct between_knots {
    size_t knots[2];
    double weights[2];
};

static struct between_knots between_knots(const struct lead *lead, double position)
{
    double place = position * (double)lead->knots, along = place - floor(place);
    return (struct between_knots){{(size_t)place % lead->knots, ((size_t)place + 1) % lead->knots},
                                  {1 - along, along}};
}

static double lead_at(const struct lead *lead, double position)
{
    struct between_knots at = between_knots(lead, position);
    return at.weights[0] * lead->values[at.knots[0]] + at.weights[1] * lead->values[at.knots[1]];
}

/* In what an iteration gains. NAN if it is unknown. */
static double lead_gained(const struct unbounded *unbounded, size_t row, size_t counter,
                          double whole)
{
    return unbounded->gains.items[row * unbounded->width + counter] / whole -
           unbounded->leaps.items[row].turns;
}

/* By least squares, with Gauss and Seidel's sweeps. */
static struct lead fit_lead(const struct unbounded *unbounded, size_t counter, double whole)
{
    size_t knots = unbounded->leaps.count / SAMPLES_PER_KNOT + 2;
    struct lead lead = {.knots = knots < MOST_KNOTS ? knots : MOST_KNOTS};
    double matrix[MOST_KNOTS][MOST_KNOTS] = {{0}}, right[MOST_KNOTS] = {0};
    for (size_t row = 0; row < unbounded->leaps.count; row++) {
        double gained = lead_gained(unbounded, row, counter, whole);
        struct between_knots from = between_knots(&lead, unbounded->leaps.items[row].from);
        struct between_knots to = between_knots(&lead, unbounded->leaps.items[row].to);
        const size_t at[] = {from.knots[0], from.knots[1], to.knots[0], to.knots[1]};
        const double weights[] = {-from.weights[0], -from.weights[1], to.weights[0], to.weights[1]};
        for (size_t i = 0; i < COUNT_OF(at) && !isnan(gained); i++) {
            right[at[i]] += weights[i] * gained;
            for (size_t j = 0; j < COUNT_OF(at); j++)
                matrix[at[i]][at[j]] += weights[i] * weights[j];
        }
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t i = 1; i < lead.knots; i++) {
            double sum =
                right[i] + SMOOTHING * (lead.values[i - 1] + lead.values[(i + 1) % lead.knots]);
            for (size_t j = 1; j < lead.knots; j++)
                sum -= j == i ? 0 : matrix[i][j] * lead.values[j];
            lead.values[i] = sum / (matrix[i][i] + 2 * SMOOTHING);
        }
    }
    return lead;
}

static double gain_of_iteration(const struct unbounded *unbounded, size_t counter)
{
    double gained = 0, turns = 0;
    for (size_t row = 0; row < unbounded->leaps.count; row++) {
        double gain = unbounded->gains.items[row * unbounded->width + counter];
        gained += isnan(gain) ? 0 : gain;
        turns += isnan(gain) ? 0 : unbounded->leaps.items[row].turns;
    }
    return turns > 0 ? gained / turns : NAN;
}

void unbounded_finish(struct unbounded *unbounded, struct folding *folding, const bool *is_counted)
{
    for (size_t counter = 0; counter < unbounded->width; counter++) {
        if (is_counted[counter])
            continue;
        double whole = gain_of_iteration(unbounded, counter);
        struct lead lead =
            whole > 0 ? fit_lead(unbounded, counter, whole) : (struct lead){.knots = 1};
        folding->counters.items[counter].gained =
            whole > 0 ? whole * (double)folding->instances : 0;
        for (size_t row = 0; row < unbounded->leaps.count; row++) {
            const struct leap *leap = &unbounded->leaps.items[row];
            double share = whole > 0 ? leap->to + lead_at(&lead, leap->from) +
                                           lead_gained(unbounded, row, counter, whole)
                           : isnan(whole) ? NAN
                                          : 0;
            folding->progress.items[row * unbounded->width + counter] =
                (struct progress){(float)share, whole > 0 ? (float)whole : 0};
        }
    }
}
