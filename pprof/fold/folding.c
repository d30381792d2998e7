/* The curves, phases and slices of projected samples. */
#include "pprof/fold/folding.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/fold/segments.h"
#include "pprof/sample/spots.h"
#include "pprof/util/units.h"

#define DOTS_SHOWN 3000
/* A slice borrows from its neighbours in the phase until it has so many samples. */
#define SAMPLES_OF_SLICE 12
/* A boundary of a lesser sort is dropped this close to another. */
#define NEAR 0.03
/* A corner of a curve is a boundary if the rate changes by this share of the higher one. */
#define JUMP 0.25
#define SIDE_OF_JUMP 0.05
/* Chance leaves a gap between samples that is this much wider than its widest only once in 1,000.
 */
#define UNLIKELY_GAP 7
/* Of the time, as CPU time. */
#define BUSY 0.5
/* An object that is used this much less than on average has only blurred into a stretch. */
#define FAINT 0.05

struct boundaries {
    LIST(double) positions; /* in order, from 0 to 1 */
};

static void fit_counter(struct folding *folding, size_t counter)
{
    struct reading *readings = allocate(folding->dots.count, sizeof *readings);
    size_t count = 0;
    double gained = 0;
    struct folded_counter *own = &folding->counters.items[counter];
    for (size_t i = 0; i < folding->dots.count; i++) {
        struct progress progress = progress_of(folding, &folding->dots.items[i], counter);
        own->is_known |= !isnan(progress.share);
        if (isnan(progress.share) || progress.gained <= 0)
            continue;
        readings[count++] =
            (struct reading){folding->dots.items[i].position, progress.share, progress.gained};
        gained += progress.gained;
    }
    for (size_t i = 0; i < count; i++)
        readings[i].weight *= (double)count / gained;
    own->curve = count ? curve_fit(readings, count) : (struct curve){2, {0, 1}, {0, 1}};
    free(readings);
}

/* Of the first dot at or after it. */
static size_t dot_at(const struct folding *folding, double position)
{
    size_t low = 0, high = folding->dots.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (folding->dots.items[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The most frequent label among these dots. Gives one of its codes. With `within`, only the dots of
 * its function count, and for a callee only those of its line. */
static const struct code *leader_among(const struct folding *folding, size_t first, size_t end,
                                       enum code_detail detail, const struct code *within,
                                       size_t *votes)
{
    enum code_detail shared = detail == CODE_CALLEE ? CODE_LINE : CODE_FUNCTION;
    size_t *counts = allocate(folding->codes.count, sizeof *counts);
    const struct code *leader = NULL;
    *votes = 0;
    for (size_t i = first; i < end; i++) {
        const struct code *code = code_of(folding, &folding->dots.items[i]);
        if ((!within || code->labels[shared] == within->labels[shared]) &&
            ++counts[code->labels[detail]] > *votes)
            *votes = counts[code->labels[detail]], leader = code;
    }
    free(counts);
    return leader;
}

static void add_boundary(struct boundaries *boundaries, double position, double distance)
{
    size_t place = 0;
    for (size_t i = 0; i < boundaries->positions.count; i++) {
        if (fabs(boundaries->positions.items[i] - position) <= distance)
            return;
        place += boundaries->positions.items[i] < position;
    }
    double *items = LIST_RESERVE(boundaries->positions, boundaries->positions.count + 1);
    memmove(items + place + 1, items + place,
            (boundaries->positions.count++ - place) * sizeof *items);
    items[place] = position;
}

/* A thread that sleeps, blocks or is in the kernel leaves no samples. */
static void bound_gaps(struct boundaries *boundaries, const struct folding *folding)
{
    double count = (double)folding->dots.count, before = 0;
    double widest = fmax((log(count) + UNLIKELY_GAP) / count, NEAR);
    for (size_t i = 0; i <= folding->dots.count; i++) {
        double position = i < folding->dots.count ? folding->dots.items[i].position : 1;
        if (position - before > widest) {
            add_boundary(boundaries, nextafter(before, 1), NEAR / 4);
            add_boundary(boundaries, position, NEAR / 4);
        }
        before = position;
    }
}

/* Splits each phase so far. Beyond functions, only its leading one is looked into. */
static void bound_code(struct boundaries *boundaries, const struct folding *folding,
                       enum code_detail detail)
{
    struct labelled *samples = allocate(folding->dots.count, sizeof *samples);
    for (size_t phase = boundaries->positions.count - 1; phase > 0; phase--) {
        size_t first = dot_at(folding, boundaries->positions.items[phase - 1]);
        size_t end = dot_at(folding, boundaries->positions.items[phase]), count = 0, votes;
        const struct code *leader = leader_among(folding, first, end, CODE_FUNCTION, NULL, &votes);
        for (const struct dot *dot = folding->dots.items + first; dot < folding->dots.items + end;
             dot++) {
            const uint32_t *labels = code_of(folding, dot)->labels;
            if (detail == CODE_FUNCTION || labels[CODE_FUNCTION] == leader->labels[CODE_FUNCTION])
                samples[count++] = (struct labelled){dot->position, labels[detail]};
        }
        double found[MOST_SEGMENTS];
        for (size_t i = segment_boundaries(samples, count, found); i > 0; i--)
            add_boundary(boundaries, found[i - 1], detail == CODE_FUNCTION ? NEAR / 6 : NEAR / 2);
    }
    free(samples);
}

/* How much of the counter's whole the change of rate moves, if it is a jump; else 0. */
static double jump_at(const struct curve *curve, size_t corner)
{
    double at = curve->positions[corner];
    double before = curve_slope(curve, fmax(at - SIDE_OF_JUMP, 0), at);
    double after = curve_slope(curve, at, fmin(at + SIDE_OF_JUMP, 1));
    double change = fabs(after - before);
    return change >= JUMP * fmax(before, after) && change >= JUMP / 2 ? change : 0;
}

/* A blurred jump has several corners, of which the sharpest counts. */
static void bound_rates(struct boundaries *boundaries, const struct curve *curve)
{
    for (size_t corner = 1; corner + 1 < curve->count; corner++) {
        bool is_sharpest = jump_at(curve, corner) > 0;
        for (size_t other = 1; other + 1 < curve->count; other++)
            is_sharpest &=
                fabs(curve->positions[other] - curve->positions[corner]) > SIDE_OF_JUMP ||
                jump_at(curve, other) <= jump_at(curve, corner);
        if (is_sharpest)
            add_boundary(boundaries, curve->positions[corner], NEAR);
    }
}

static const char *leading_object(const struct folding *folding, double from, double to)
{
    struct {
        double here, anywhere;
    } *uses = allocate(folding->objects.count, sizeof *uses);
    double most = 0;
    const char *leader = NULL;
    for (size_t i = 0; i < folding->access_sums.count; i++) {
        const struct access_key *key = map_key(&folding->access_sums, i);
        const struct access_sums *sums = map_value(&folding->access_sums, i);
        uses[key->object].anywhere += (double)sums->accesses;
        if ((key->place + 1.0) / ACCESS_BINS > from && (double)key->place / ACCESS_BINS < to)
            uses[key->object].here += (double)sums->accesses;
    }
    for (size_t i = 0; i < folding->objects.count; i++) {
        if (uses[i].here <= most)
            continue;
        most = uses[i].here;
        leader = most < FAINT * (to - from) * uses[i].anywhere ? NULL : object_of(folding, i)->name;
    }
    free(uses);
    return leader;
}

/* What leads is judged by the dots from `first` to `end`. */
static struct stretch describe(const struct folding *folding, struct stretch stretch, size_t first,
                               size_t end)
{
    size_t votes;
    const struct code *function = leader_among(folding, first, end, CODE_FUNCTION, NULL, &votes);
    stretch.share = function ? (double)votes / (double)(end - first) : 0;
    stretch.code = function;
    for (enum code_detail detail = CODE_LINE; function && detail <= CODE_CALLEE; detail++)
        stretch.code = leader_among(folding, first, end, detail, stretch.code, &votes);
    uint32_t cpu = folding->known.cpu_time;
    stretch.is_in_kernel = !function && cpu != NO_INDEX && folding->counters.items[cpu].is_known &&
                           folding_rate(folding, cpu, stretch.from, stretch.to) > BUSY;
    double dots = (double)(dot_at(folding, stretch.to) - dot_at(folding, stretch.from));
    stretch.samples =
        (uint64_t)llround(dots * (double)folding->samples / (double)folding->dots.count);
    stretch.object = leading_object(folding, stretch.from, stretch.to);
    return stretch;
}

static void find_phases(struct folding *folding)
{
    struct boundaries boundaries = {0};
    add_boundary(&boundaries, 0, 0);
    add_boundary(&boundaries, 1, 0);
    bound_gaps(&boundaries, folding);
    for (enum code_detail detail = 0; detail <= CODE_LINE; detail++)
        bound_code(&boundaries, folding, detail);
    for (size_t i = 0; i < folding->counters.count; i++)
        bound_rates(&boundaries, &folding->counters.items[i].curve);
    const double *at = boundaries.positions.items;
    for (size_t i = 0; i + 1 < boundaries.positions.count; i++)
        LIST_APPEND(folding->phases,
                    describe(folding, (struct stretch){.from = at[i], .to = at[i + 1], .phase = i},
                             dot_at(folding, at[i]), dot_at(folding, at[i + 1])));
    free(boundaries.positions.items);
}

static struct stretch slice_at(const struct folding *folding, double from, double to)
{
    double centre = (from + to) / 2;
    const struct stretch *phase = &folding->phases.items[folding_phase_at(folding, centre)];
    const struct dot *dots = folding->dots.items;
    size_t lowest = dot_at(folding, phase->from), highest = dot_at(folding, phase->to);
    size_t first = dot_at(folding, fmax(from, phase->from)),
           end = dot_at(folding, fmin(to, phase->to));
    while (end - first < SAMPLES_OF_SLICE && (first > lowest || end < highest)) {
        if (end == highest ||
            (first > lowest && centre - dots[first - 1].position < dots[end].position - centre))
            first--;
        else
            end++;
    }
    return describe(folding, (struct stretch){.from = from, .to = to, .phase = phase->phase}, first,
                    end);
}

static void thin_dots(struct folding *folding)
{
    size_t count = folding->dots.count, width = folding->counters.count;
    if (count <= DOTS_SHOWN)
        return;
    struct dot *dots = allocate(DOTS_SHOWN, sizeof *dots);
    struct progress *progress = allocate(DOTS_SHOWN * width, sizeof *progress);
    for (uint32_t i = 0; i < DOTS_SHOWN; i++) {
        dots[i] = folding->dots.items[i * count / DOTS_SHOWN];
        for (size_t counter = 0; counter < width; counter++)
            progress[i * width + counter] = progress_of(folding, &dots[i], counter);
        dots[i].row = i;
    }
    free(folding->dots.items);
    free(folding->progress.items);
    folding->dots.items = dots;
    folding->dots.count = folding->dots.capacity = DOTS_SHOWN;
    folding->progress.items = progress;
    folding->progress.capacity = DOTS_SHOWN * width;
}

void folding_analyse(struct folding *folding, size_t slices)
{
    for (size_t i = 0; i < folding->counters.count; i++)
        fit_counter(folding, i);
    find_phases(folding);
    for (size_t i = 0; i < slices; i++)
        LIST_APPEND(folding->slices, slice_at(folding, (double)i / (double)slices,
                                              (double)(i + 1) / (double)slices));
    thin_dots(folding);
}

void folding_free(struct folding *folding)
{
    modes_free(&folding->modes);
    map_clear(&folding->codes);
    map_clear(&folding->objects);
    map_clear(&folding->access_sums);
    free(folding->dots.items);
    free(folding->progress.items);
    free(folding->counters.items);
    free(folding->accesses.items);
    free(folding->phases.items);
    free(folding->slices.items);
}

const char *stretch_function(const struct stretch *stretch)
{
    return stretch->code ? stretch->code->function : stretch->is_in_kernel ? KERNEL_NAME : NULL;
}

uint32_t folding_counter(const struct folding *folding, const char *name)
{
    for (uint32_t i = 0; i < folding->counters.count; i++)
        if (folding->counters.items[i].is_known &&
            strcmp(folding->counters.items[i].name, name) == 0)
            return i;
    return NO_INDEX;
}

double folding_progress(const struct folding *folding, const struct dot *dot, const char *name)
{
    uint32_t counter = folding_counter(folding, name);
    if (counter == NO_INDEX)
        return NAN;
    struct progress progress = progress_of(folding, dot, counter);
    return progress.gained > 0 ? progress.share : NAN;
}

size_t folding_phase_at(const struct folding *folding, double position)
{
    size_t phase = 0;
    while (phase + 1 < folding->phases.count && folding->phases.items[phase].to <= position)
        phase++;
    return phase;
}

const char *folding_name(const struct folding *folding, bool with_run, struct pool *pool)
{
    size_t modes = folding->modes.found.count;
    return pool_printf(pool, "%s%s %u, %s%s", with_run ? folding->run : "",
                       with_run ? ", rank" : "Rank", folding->rank, folding->title,
                       modes > 1 ? pool_printf(pool, ", mode %u of %zu", folding->mode, modes)
                                 : "");
}

const char *folding_basis(const struct folding *folding, struct pool *pool)
{
    return pool_printf(
        pool, "%s, from %s samples in %s of %s %s", readable_seconds(folding->seconds).text,
        readable_count(folding->samples).text, readable_count(folding->instances).text,
        readable_count(folding->modes.ns.count).text, folding->plural);
}
