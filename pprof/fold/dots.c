#include "pprof/fold/dots.h"

#include <stdlib.h>

#include "pprof/util/order.h"

static int by_position(const void *first, const void *second)
{
    const struct dot *a = first, *b = second;
    return a->position != b->position ? COMPARE(a->position, b->position) : COMPARE(a->row, b->row);
}

void dots_sort(struct folding *folding)
{
    if (folding->dots.count)
        qsort(folding->dots.items, folding->dots.count, sizeof(struct dot), by_position);
}

static struct progress *progress_in(struct folding *folding, size_t dot, size_t counter)
{
    return &folding->progress
                .items[folding->dots.items[dot].row * folding->counters.count + counter];
}

/* The share of the dots that lie before the start tells by how much all of them are too early. */
static double earliness(const struct folding *folding)
{
    size_t early = 0;
    while (early < folding->dots.count && folding->dots.items[early].position < 0)
        early++;
    uint32_t cpu = folding->known.cpu_time;
    double busy = cpu == NO_INDEX ? 1 : folding->counters.items[cpu].gained / folding->seconds;
    return early ? fmin((double)early / (double)folding->dots.count * fmin(fmax(busy, 0), 1),
                        -folding->dots.items[0].position)
                 : 0;
}

/* The median distance of the instances' gains from this one. */
static double spread_around(struct folding *folding, size_t counter, double whole)
{
    double *distances = allocate(folding->dots.count, sizeof *distances);
    for (size_t i = 0; i < folding->dots.count; i++)
        distances[i] = fabs(progress_in(folding, i, counter)->gained - whole);
    double spread = median_by_sorting(distances, folding->dots.count);
    free(distances);
    return spread;
}

/* A sample that takes time from its instance costs it some of the gain that was to follow, which
 * inflates the share so far. If instances differ by little else, the mean one is the measure,
 * and better still the mean of those without a sample. */
static void choose_measure(struct folding *folding, size_t counter, double stolen_ns)
{
    struct folded_counter *folded = &folding->counters.items[counter];
    bool has_unsampled = 10 * folded->unsampled.count > folding->instances;
    double whole = has_unsampled ? folded->unsampled.mean : folded->gained;
    if (whole <= 0 ||
        spread_around(folding, counter, whole) >= 2 * whole * stolen_ns / 1e9 / folding->seconds)
        return;
    folded->gained = whole;
    for (size_t i = 0; i < folding->dots.count; i++) {
        struct progress *own = progress_in(folding, i, counter);
        if (!isnan(own->share))
            *own = (struct progress){(float)(own->share * (own->gained / whole)), (float)whole};
    }
}

void dots_settle(struct folding *folding, double stolen_ns)
{
    double shift = earliness(folding);
    for (size_t counter = 0; counter < folding->counters.count; counter++) {
        const struct folded_counter *own = &folding->counters.items[counter];
        if (!own->is_time)
            choose_measure(folding, counter, stolen_ns);
        double more = own->is_time && own->gained > 0 ? shift * folding->seconds / own->gained : 0;
        for (size_t i = 0; i < folding->dots.count; i++) {
            float *share = &progress_in(folding, i, counter)->share;
            *share = isnan(*share) ? *share : (float)fmin(fmax(*share + more, 0), 1);
        }
    }
    for (size_t i = 0; i < folding->dots.count; i++)
        folding->dots.items[i].position = within_instance(folding->dots.items[i].position + shift);
}
