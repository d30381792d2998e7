#include "pprof/fold/curve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/util/statistics.h"

#define GRID 400 /* places for corners */
#define NARROWEST 3
/* A piece needs this many readings, unless it is so wide that their lack means something. */
#define FEWEST_READINGS 4
#define WIDE 16
/* No fit counts as closer than this, and no evidence as more than so many readings. Otherwise a
 * long run would have the line follow each step of a counter that advances in steps. */
#define CLOSEST 0.0005
#define MOST_EVIDENCE 400.0
#define COST_OF_CORNER 3.0 /* in logarithms of the evidence */
#define PATIENCE 3
#define ROUNDS 3

/* Weighted sums over the readings before a place of the grid. */
struct sums {
    double count, one, x, xx, y, xy, yy;
};

struct line {
    size_t count;
    int places[MOST_CORNERS];
    double values[MOST_CORNERS];
    double error; /* the sum of squares */
};

static void sum_up(struct sums *sums, const struct reading *readings, const double *trust,
                   size_t count)
{
    memset(sums, 0, (GRID + 1) * sizeof *sums);
    for (size_t i = 0; i < count + GRID; i++) {
        /* A faint diagonal settles the line where there is no reading. */
        double faint = ((double)(i - count) + 0.5) / GRID;
        double x = i < count ? readings[i].position : faint;
        double y = i < count ? readings[i].progress : faint;
        double weight = i < count ? readings[i].weight * trust[i] : 1e-7;
        struct sums *own = &sums[(int)fmin(fmax(x * GRID, 0), GRID - 1) + 1];
        *own =
            (struct sums){own->count + (i < count), own->one + weight,   own->x + weight * x,
                          own->xx + weight * x * x, own->y + weight * y, own->xy + weight * x * y,
                          own->yy + weight * y * y};
    }
    for (struct sums *own = sums + 1; own <= sums + GRID; own++)
        *own =
            (struct sums){own->count + own[-1].count, own->one + own[-1].one, own->x + own[-1].x,
                          own->xx + own[-1].xx,       own->y + own[-1].y,     own->xy + own[-1].xy,
                          own->yy + own[-1].yy};
}

/* The normal equations of the corners' values, which only tie neighbours together. */
struct equations {
    double own[MOST_CORNERS], next[MOST_CORNERS], right[MOST_CORNERS];
};

static bool set_up(struct equations *equations, const struct sums *sums, const struct line *line)
{
    for (size_t i = 0; i + 1 < line->count; i++) {
        const struct sums *low = &sums[line->places[i]], *high = &sums[line->places[i + 1]];
        int places = line->places[i + 1] - line->places[i];
        if (places < NARROWEST || (places < WIDE && high->count - low->count < FEWEST_READINGS))
            return false;
        double start = (double)line->places[i] / GRID, width = (double)places / GRID;
        double one = high->one - low->one, x = high->x - low->x, y = high->y - low->y;
        double u = (x - start * one) / width;
        double uu = (high->xx - low->xx - 2 * start * x + start * start * one) / (width * width);
        double uy = (high->xy - low->xy - start * y) / width;
        equations->own[i] += one - 2 * u + uu;
        equations->right[i] += y - uy;
        equations->next[i] = u - uu;
        equations->own[i + 1] = uu;
        equations->right[i + 1] = uy;
    }
    return true;
}

/* Pools neighbours that fall, until none does. */
static void make_rising(double *values, const double *weights, size_t count)
{
    double means[MOST_CORNERS], pooled[MOST_CORNERS];
    size_t ends[MOST_CORNERS], pools = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        double mean = values[i], weight = fmax(weights[i], 1e-12);
        for (; pools && means[pools - 1] > mean; weight += pooled[--pools])
            mean = (mean * weight + means[pools - 1] * pooled[pools - 1]) /
                   (weight + pooled[pools - 1]);
        means[pools] = mean, pooled[pools] = weight, ends[pools++] = i + 1;
    }
    for (size_t pool = 0, i = 1; pool < pools; pool++)
        for (; i < ends[pool]; i++)
            values[i] = means[pool] < 0 ? 0 : means[pool] > 1 ? 1 : means[pool];
}

/* Gives the line its best values and their error, which is infinite if its corners are too close.
 */
static void solve(struct line *line, const struct sums *sums)
{
    struct equations equations = {0};
    line->error = INFINITY;
    if (!set_up(&equations, sums, line))
        return;
    size_t last = line->count - 1;
    double factors[MOST_CORNERS] = {0}, *values = line->values;
    values[0] = 0;
    for (size_t i = 1; i < last; i++) {
        double pivot = fmax(equations.own[i] - equations.next[i - 1] * factors[i - 1], 1e-12);
        factors[i] = equations.next[i] / pivot;
        values[i] = (equations.right[i] - equations.next[i - 1] * values[i - 1]) / pivot;
    }
    values[last] = 1;
    for (size_t i = last - 1; i > 0; i--)
        values[i] -= factors[i] * values[i + 1];
    make_rising(values, equations.own, line->count);
    line->error = sums[GRID].yy;
    for (size_t i = 1; i <= last; i++)
        line->error += values[i] * (equations.own[i] * values[i] - 2 * equations.right[i] +
                                    2 * equations.next[i - 1] * values[i - 1]);
}

/* Tries the corner at each place between its neighbours. Returns whether the best line changed. */
static bool try_places(struct line *best, struct line trial, size_t corner, const struct sums *sums)
{
    bool has_changed = false;
    for (int place = trial.places[corner - 1] + 1; place < trial.places[corner + 1]; place++) {
        trial.places[corner] = place;
        solve(&trial, sums);
        if (trial.error < best->error - 1e-12)
            *best = trial, has_changed = true;
    }
    return has_changed;
}

static void settle(struct line *line, const struct sums *sums)
{
    bool has_moved = true;
    for (int sweep = 0; has_moved && sweep < 8; sweep++) {
        has_moved = false;
        for (size_t corner = 1; corner + 1 < line->count; corner++)
            has_moved |= try_places(line, *line, corner, sums);
    }
}

static struct line with_one_more(const struct line *line, const struct sums *sums)
{
    struct line best = {.error = INFINITY};
    for (size_t corner = 1; corner < line->count; corner++) {
        struct line trial = *line;
        memmove(&trial.places[corner + 1], &trial.places[corner],
                (trial.count++ - corner) * sizeof *trial.places);
        try_places(&best, trial, corner, sums);
    }
    settle(&best, sums);
    return best;
}

static struct line with_one_less(const struct line *line, const struct sums *sums)
{
    struct line best = {.error = INFINITY};
    for (size_t corner = 1; corner + 1 < line->count; corner++) {
        struct line trial = *line;
        memmove(&trial.places[corner], &trial.places[corner + 1],
                (--trial.count - corner) * sizeof *trial.places);
        solve(&trial, sums);
        best = trial.error < best.error ? trial : best;
    }
    settle(&best, sums);
    return best;
}

/* Schwarz's criterion. */
static double cost_of(const struct line *line, const struct sums *sums)
{
    double evidence = fmin(fmax(sums[GRID].count, 2), MOST_EVIDENCE);
    return evidence * log(fmax(line->error, 0) / sums[GRID].one + CLOSEST * CLOSEST) +
           COST_OF_CORNER * (double)line->count * log(evidence);
}

static struct curve fit_once(const struct sums *sums)
{
    struct line line = {.count = 2, .places = {0, GRID}};
    solve(&line, sums);
    struct line best = line;
    while (line.count < MOST_CORNERS && line.count < best.count + PATIENCE) {
        struct line longer = with_one_more(&line, sums);
        if (!isfinite(longer.error))
            break;
        line = longer;
        best = cost_of(&line, sums) < cost_of(&best, sums) ? line : best;
    }
    /* An early corner may have lost its use to later ones. */
    while (line.count > 2 && isfinite(line.error)) {
        line = with_one_less(&line, sums);
        best = cost_of(&line, sums) < cost_of(&best, sums) ? line : best;
    }
    struct curve curve = {.count = best.count};
    for (size_t i = 0; i < best.count; i++) {
        curve.positions[i] = (double)best.places[i] / GRID;
        curve.values[i] = best.values[i];
    }
    return curve;
}

struct curve curve_fit(const struct reading *readings, size_t count)
{
    struct sums *sums = allocate(GRID + 1, sizeof *sums);
    double *trust = allocate(count, sizeof *trust), *misses = allocate(count, sizeof *misses);
    for (size_t i = 0; i < count; i++)
        trust[i] = 1;
    struct curve curve = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; round && i < count; i++)
            trust[i] = misses[i] =
                fabs(readings[i].progress - curve_at(&curve, readings[i].position));
        double usual = fmax(2 * median_by_sorting(misses, round ? count : 0), 4 * CLOSEST);
        for (size_t i = 0; round && i < count; i++)
            trust[i] = trust[i] > usual ? usual / trust[i] : 1;
        sum_up(sums, readings, trust, count);
        curve = fit_once(sums);
    }
    free(sums);
    free(trust);
    free(misses);
    return curve;
}

double curve_at(const struct curve *curve, double position)
{
    size_t i = 1;
    while (i + 1 < curve->count && curve->positions[i] < position)
        i++;
    double along =
        (position - curve->positions[i - 1]) / (curve->positions[i] - curve->positions[i - 1]);
    return curve->values[i - 1] + along * (curve->values[i] - curve->values[i - 1]);
}

double curve_slope(const struct curve *curve, double from, double to)
{
    return fmax(curve_at(curve, to) - curve_at(curve, from), 0) / (to - from);
}
