#include "pprof/structure/spectrum.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "pprof/util/statistics.h"

#define NOTES_ANALYSED 8192
#define SHORTEST_SEGMENT 48
#define SEGMENT_GROWTH 4
#define FREQUENCIES 4096
#define STEPS_PER_PEAK 3
#define FEWEST_TURNS 4  /* in a segment */
#define HIGHEST_RATE 12 /* periods between two samples */
#define BACKGROUND_STEPS 96
#define CONVINCING_STRENGTH 5.5
/* A peak is an overtone if one at a fraction of its frequency has this share of its power. */
#define FUNDAMENTAL_SHARE 0.45
#define NEAR_WANTED 1.5
#define SHORTEST_REACH 6
#define PHASE_BINS 100

/* The mean of the spectra of equal segments. Chance gives each frequency a power of about 1. */
struct spectrum {
    double power[FREQUENCIES];
    double step; /* of the frequency */
    size_t first, end;
    double freedom; /* the number of independent terms in a power */
};

static double complex turn(double turns)
{
    return cexp(-2 * M_PI * I * (turns - floor(turns)));
}

/* Returns the segment's degrees of freedom, whose sum the powers are. */
static double add_segment(struct spectrum *spectrum, const struct note *notes, size_t count)
{
    size_t size = spectrum->end * MOST_TONES, present = 0;
    double shares[MOST_TONES] = {0};
    double complex *sums = allocate(size, sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        double complex rotation = turn((notes[i].time - notes->time) * spectrum->step);
        double complex *own = sums + notes[i].tone * spectrum->end;
        double real = 1, imaginary = 0, cosine = creal(rotation), sine = cimag(rotation);
        for (size_t step = 0; step < spectrum->end; step++) {
            own[step] += real + imaginary * I;
            double next = real * cosine - imaginary * sine;
            imaginary = real * sine + imaginary * cosine;
            real = next;
        }
        present += shares[notes[i].tone] == 0;
        shares[notes[i].tone] += 1 / (double)count;
    }
    /* Taking out the tones' mean leaves nothing of the sampling's own rhythm. */
    for (size_t step = 0; step < spectrum->end; step++) {
        double complex all = 0;
        for (size_t tone = 0; tone < MOST_TONES; tone++)
            all += sums[tone * spectrum->end + step];
        for (size_t tone = 0; tone < MOST_TONES; tone++) {
            double complex own = sums[tone * spectrum->end + step] - shares[tone] * all;
            if (shares[tone] > 0)
                spectrum->power[step] += (creal(own) * creal(own) + cimag(own) * cimag(own)) /
                                         (shares[tone] * (double)count);
        }
    }
    free(sums);
    return (double)present - 1;
}

static void measure(struct spectrum *spectrum, const struct note *notes, size_t count,
                    size_t length)
{
    double gap = (notes[count - 1].time - notes->time) / (double)(count - 1);
    size_t end = (size_t)HIGHEST_RATE * STEPS_PER_PEAK * length;
    *spectrum = (struct spectrum){.step = 1 / (gap * (double)length * STEPS_PER_PEAK),
                                  .first = (size_t)FEWEST_TURNS * STEPS_PER_PEAK,
                                  .end = end < FREQUENCIES ? end : FREQUENCIES};
    for (size_t start = 0; start + length <= count; start += length)
        spectrum->freedom += add_segment(spectrum, notes + start, length);
    for (size_t step = 0; step < spectrum->end && spectrum->freedom > 0; step++)
        spectrum->power[step] /= spectrum->freedom;
}

/* Against the level around it, since slow changes of the program raise all low frequencies. The
 * cube root makes a sum of squares nearly normal. */
static double strength_at(const struct spectrum *spectrum, size_t step)
{
    double around[2 * BACKGROUND_STEPS];
    size_t reach = step / 2 < BACKGROUND_STEPS ? step / 2 : BACKGROUND_STEPS, count = 0;
    for (size_t i = step - reach; i < step + reach && i < spectrum->end; i++)
        around[count++] = spectrum->power[i];
    double variance = 1 / (9 * spectrum->freedom);
    double level = fmax(median_by_sorting(around, count) / pow(1 - variance, 3), 1);
    return (cbrt(spectrum->power[step] / level) - 1 + variance) / sqrt(variance);
}

static size_t highest_between(const struct spectrum *spectrum, double low, double high)
{
    size_t best = 0;
    const double *power = spectrum->power;
    for (size_t step = (size_t)fmin(fmax(low, (double)spectrum->first), FREQUENCIES);
         step + 1 < spectrum->end && (double)step <= high; step++)
        if (power[step] > power[step - 1] && power[step] >= power[step + 1] &&
            (!best || power[step] > power[best]))
            best = step;
    return best;
}

static struct spectral_peak peak_of(const struct spectrum *spectrum, double wanted)
{
    double wanted_step = wanted > 0 ? 1 / (wanted * spectrum->step) : 0;
    size_t top =
        wanted > 0 ? highest_between(spectrum, wanted_step / NEAR_WANTED, wanted_step * NEAR_WANTED)
                   : highest_between(spectrum, 0, FREQUENCIES);
    if (!top || spectrum->freedom <= 0)
        return (struct spectral_peak){0};
    const double *power = spectrum->power;
    double offset = (power[top + 1] - power[top - 1]) /
                    (2 * (2 * power[top] - power[top - 1] - power[top + 1]));
    double exact = (double)top + offset, fundamental = exact;
    for (int part = 2; part <= 5 && wanted == 0; part++) {
        size_t lower = highest_between(spectrum, exact / part - 1, exact / part + 1.5);
        if (lower && power[lower] - 1 >= FUNDAMENTAL_SHARE * (power[top] - 1) / (part - 1) &&
            strength_at(spectrum, lower) >= CONVINCING_STRENGTH - 1)
            fundamental = exact / part;
    }
    return (struct spectral_peak){1 / (fundamental * spectrum->step), strength_at(spectrum, top)};
}

struct spectral_peak spectrum_peak(const struct note *notes, size_t count, double wanted)
{
    struct spectral_peak best = {0};
    struct spectrum *spectrum = allocate(1, sizeof *spectrum);
    struct note *thinned = allocate(NOTES_ANALYSED, sizeof *thinned);
    for (size_t length = SHORTEST_SEGMENT;
         length / SEGMENT_GROWTH < count && count >= SHORTEST_SEGMENT; length *= SEGMENT_GROWTH) {
        /* Long segments are there for long periods, which a part of their notes shows. */
        size_t span = length < count ? length : count;
        size_t stride = (span + NOTES_ANALYSED / 4 - 1) / (NOTES_ANALYSED / 4);
        size_t taken = count / stride < NOTES_ANALYSED ? count / stride : NOTES_ANALYSED;
        for (size_t i = 0; i < taken; i++)
            thinned[i] = notes[(count - taken * stride) / 2 + i * stride];
        if (thinned[taken - 1].time <= thinned->time)
            continue;
        measure(spectrum, thinned, taken, span / stride);
        struct spectral_peak peak = peak_of(spectrum, wanted);
        if (peak.strength >= CONVINCING_STRENGTH && peak.strength > best.strength)
            best = peak;
    }
    free(thinned);
    free(spectrum);
    return best;
}

/* Each tone has a phase at which it is most often heard. A note's vote is where that puts the
 * period's start, and the votes of its neighbours give the phase at its time. */
struct follower {
    const struct note *notes;
    size_t count;
    double *turns;
    double complex *votes; /* summed up to each note */
    double complex tones[MOST_TONES];
};

static void place_tones(struct follower *follower, size_t first, size_t end)
{
    double complex sums[MOST_TONES] = {0}, all = 0;
    double counts[MOST_TONES] = {0};
    for (size_t i = first; i < end; i++) {
        sums[follower->notes[i].tone] += turn(follower->turns[i]);
        counts[follower->notes[i].tone]++;
        all += turn(follower->turns[i]) / (double)(end - first);
    }
    for (size_t tone = 0; tone < MOST_TONES; tone++)
        follower->tones[tone] = (sums[tone] - counts[tone] * all) / (counts[tone] + 1);
}

static void collect_votes(struct follower *follower)
{
    for (size_t i = 0; i < follower->count; i++)
        follower->votes[i + 1] = follower->votes[i] + follower->tones[follower->notes[i].tone] *
                                                          conj(turn(follower->turns[i]));
}

static double complex votes_around(const struct follower *follower, size_t note, size_t reach)
{
    size_t end = note + reach < follower->count ? note + reach + 1 : follower->count;
    return follower->votes[end] - follower->votes[note > reach ? note - reach : 0];
}

/* The reach at which its neighbours best predict a note's own vote. */
static size_t best_reach(const struct follower *follower, size_t shortest)
{
    size_t best = shortest;
    double highest = -INFINITY;
    for (size_t reach = shortest; reach < 2 * follower->count; reach += reach / 2) {
        double agreement = 0;
        for (size_t i = 0; i < follower->count; i++) {
            double complex own = votes_around(follower, i, 0);
            double complex others = votes_around(follower, i, reach) - own;
            agreement += creal(own * conj(others)) / (cabs(others) + 1e-12);
        }
        if (agreement > highest)
            highest = agreement, best = reach;
    }
    return best;
}

static void correct_turns(struct follower *follower, size_t reach)
{
    double error = 0;
    for (size_t i = 0; i < follower->count; i++) {
        double change = carg(votes_around(follower, i, reach)) / (2 * M_PI) - error;
        error += change - round(change);
        follower->turns[i] -= error;
    }
}

/* The phase that parts the others from the tone, within the arc where it is most heard. */
static double onset_of(const struct follower *follower, uint8_t tone)
{
    double excess[PHASE_BINS] = {0}, best = 0, onset = 0;
    for (size_t i = 0; i < follower->count; i++) {
        double phase = follower->turns[i] - floor(follower->turns[i]);
        excess[(size_t)(phase * PHASE_BINS) % PHASE_BINS] +=
            follower->notes[i].tone == tone ? 1 : -1;
    }
    for (size_t start = 0; start < PHASE_BINS; start++) {
        double sum = 0;
        for (size_t i = 0; i < PHASE_BINS; i++)
            if ((sum += excess[(start + i) % PHASE_BINS]) > best)
                best = sum, onset = (double)start / PHASE_BINS;
    }
    return onset;
}

void spectrum_follow(const struct note *notes, size_t count, double period, uint8_t opening,
                     double *turns)
{
    struct follower follower = {
        notes, count, turns, allocate(count + 1, sizeof(double complex)), {0}};
    for (size_t i = 0; i < count; i++)
        turns[i] = (notes[i].time - notes->time) / period;
    size_t per_period = (size_t)((double)count / fmax(turns[count - 1], 1));
    size_t shortest = per_period / 2 > SHORTEST_REACH ? per_period / 2 : SHORTEST_REACH;
    size_t seed = 4 * shortest < count / 2 ? 4 * shortest : count / 2;
    place_tones(&follower, count / 2 - seed, count / 2 + seed);
    for (int pass = 0; pass < 3; pass++) {
        collect_votes(&follower);
        correct_turns(&follower, best_reach(&follower, shortest));
        place_tones(&follower, 0, count);
    }
    double onset = onset_of(&follower, opening);
    for (size_t i = 0; i < count; i++)
        turns[i] = i ? fmax(turns[i] - onset, turns[i - 1]) : turns[i] - onset;
    free(follower.votes);
}
