/* Finds the period of a program that marks no iteration, in the functions that its samples hit.
 *
 * The samples come at uneven times, so their spectrum reaches beyond their rate. Its peak gives the
 * period; the phase is then followed through the run, since real iterations drift. */
#ifndef PPROF_STRUCTURE_SPECTRUM_H
#define PPROF_STRUCTURE_SPECTRUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_TONES 12

/* A sample: one of a few places in the code, and when, on any clock that never runs backwards. */
struct note {
    double time;
    uint8_t tone;
};

struct spectral_peak {
    double period;
    double strength; /* in standard deviations above chance; 0 if there is no peak */
};

/* With a `wanted` period other than 0, looks only near that. */
struct spectral_peak spectrum_peak(const struct note *notes, size_t count, double wanted);

/* Gives each note the number of periods that have passed at its time, which never falls. Whole
 * numbers are where the tone `opening` sets in. */
void spectrum_follow(const struct note *notes, size_t count, double period, uint8_t opening,
                     double *turns);

#endif
