#include "pprof/fold/segments.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/util/map.h"

#define BINS 200
#define LABELS 16 /* the last stands for all rare ones */
/* Two mixes are different if this share of the samples would have to change their labels. */
#define DIFFERENT 0.4
#define NARROWEST 0.008

struct segmenter {
    const struct labelled *samples;
    size_t count, bins;
    uint8_t *labels;
    double (*before)[LABELS]; /* counts up to each bin */
    size_t edges[BINS + 1];   /* bins; the first is 0 */
    size_t segments;
};

static void keep_frequent_labels(struct segmenter *segmenter)
{
    struct tally {
        size_t count;
        uint8_t label; /* plus 1 */
    };
    struct map tallies = {.value_size = sizeof(struct tally)};
    for (size_t i = 0; i < segmenter->count; i++)
        ((struct tally *)map_get(&tallies, &segmenter->samples[i].label, sizeof(uint32_t)))
            ->count++;
    for (uint8_t label = 1; label < LABELS && label <= tallies.count; label++) {
        struct tally *best = NULL;
        for (struct tally *own = map_value(&tallies, 0), *end = own + tallies.count; own < end;
             own++)
            best = !own->label && (!best || own->count > best->count) ? own : best;
        if (best)
            best->label = label;
    }
    for (size_t i = 0; i < segmenter->count; i++) {
        struct tally *own = map_get(&tallies, &segmenter->samples[i].label, sizeof(uint32_t));
        segmenter->labels[i] = own->label ? own->label - 1 : LABELS - 1;
    }
    map_clear(&tallies);
}

static size_t first_of_bin(const struct segmenter *segmenter, size_t bin)
{
    return segmenter->bins ? bin * segmenter->count / segmenter->bins : 0;
}

static double count_in(const struct segmenter *segmenter, size_t from, size_t to, size_t label)
{
    return segmenter->before[to][label] - segmenter->before[from][label];
}

static double size_of(const struct segmenter *segmenter, size_t from, size_t to)
{
    return (double)(first_of_bin(segmenter, to) - first_of_bin(segmenter, from));
}

/* What it takes to describe the labels of these bins as one mix, and the mix itself. */
static double description_length(const struct segmenter *segmenter, size_t from, size_t to)
{
    double size = size_of(segmenter, from, to), of_mix = log(size) / 2;
    double length = size * log(size) + 1.5 * log((double)segmenter->count);
    for (size_t label = 0; label < LABELS; label++) {
        double count = count_in(segmenter, from, to, label);
        length += count > 0 ? of_mix - count * log(count) : 0;
    }
    return length;
}

static void find_shortest_description(struct segmenter *segmenter)
{
    double lengths[BINS + 1] = {0};
    size_t starts[BINS + 1] = {0};
    for (size_t to = 1; to <= segmenter->bins; to++) {
        lengths[to] = INFINITY;
        for (size_t from = 0; from < to; from++) {
            double length = lengths[from] + description_length(segmenter, from, to);
            if (length < lengths[to])
                lengths[to] = length, starts[to] = from;
        }
    }
    for (size_t edge = segmenter->bins; edge; edge = starts[edge])
        segmenter->segments++;
    for (size_t edge = segmenter->bins, i = segmenter->segments; edge; edge = starts[edge])
        segmenter->edges[i--] = edge;
}

static double share_in(const struct segmenter *segmenter, size_t segment, size_t label)
{
    size_t from = segmenter->edges[segment], to = segmenter->edges[segment + 1];
    return count_in(segmenter, from, to, label) / size_of(segmenter, from, to);
}

static size_t leader_of(const struct segmenter *segmenter, size_t segment)
{
    size_t leader = 0;
    for (size_t label = 1; label < LABELS; label++)
        if (share_in(segmenter, segment, label) > share_in(segmenter, segment, leader))
            leader = label;
    return leader;
}

static double width_of(const struct segmenter *segmenter, size_t segment)
{
    size_t first = first_of_bin(segmenter, segmenter->edges[segment]);
    size_t end = first_of_bin(segmenter, segmenter->edges[segment + 1]);
    return segmenter->samples[end < segmenter->count ? end : end - 1].position -
           segmenter->samples[first ? first - 1 : 0].position;
}

/* From the segment before. Those that must join are the closest. */
static double distance_of(const struct segmenter *segmenter, size_t segment)
{
    double distance = 0;
    for (size_t label = 0; label < LABELS; label++)
        distance +=
            fabs(share_in(segmenter, segment, label) - share_in(segmenter, segment - 1, label)) / 2;
    if (leader_of(segmenter, segment) == leader_of(segmenter, segment - 1))
        return distance - 2;
    bool is_narrow =
        fmin(width_of(segmenter, segment), width_of(segmenter, segment - 1)) < NARROWEST;
    return is_narrow ? distance - 1 : distance;
}

/* Iterations differ, which blurs a boundary into several steps of the mix. */
static void join_alike(struct segmenter *segmenter)
{
    while (segmenter->segments > 1) {
        size_t closest = 1;
        double least = INFINITY;
        for (size_t segment = 1; segment < segmenter->segments; segment++) {
            double distance = distance_of(segmenter, segment);
            if (distance < least)
                least = distance, closest = segment;
        }
        if (least >= DIFFERENT && segmenter->segments <= MOST_SEGMENTS)
            return;
        memmove(&segmenter->edges[closest], &segmenter->edges[closest + 1],
                (segmenter->segments-- - closest) * sizeof *segmenter->edges);
    }
}

/* Where most samples are on the side at which their label is the more frequent. */
static double boundary_before(const struct segmenter *segmenter, size_t segment)
{
    const size_t *edges = &segmenter->edges[segment];
    size_t edge = first_of_bin(segmenter, edges[0]);
    size_t first = (first_of_bin(segmenter, edges[-1]) + edge + 1) / 2;
    size_t last = (edge + first_of_bin(segmenter, edges[1])) / 2;
    double leanings[LABELS], sum = 0, best = 0;
    for (size_t label = 0; label < LABELS; label++) {
        double left = share_in(segmenter, segment - 1, label);
        double right = share_in(segmenter, segment, label);
        leanings[label] = left > 2 * right ? 1 : right > 2 * left ? -1 : 0;
    }
    size_t earliest = first, latest = first;
    for (size_t i = first; i < last; i++) {
        sum += leanings[segmenter->labels[i]];
        earliest = sum > best ? i + 1 : earliest;
        latest = sum >= best ? i + 1 : latest;
        best = fmax(best, sum);
    }
    return (segmenter->samples[earliest - 1].position + segmenter->samples[latest].position) / 2;
}

size_t segment_boundaries(const struct labelled *samples, size_t count,
                          double boundaries[MOST_SEGMENTS])
{
    if (count < 2)
        return 0;
    struct segmenter segmenter = {.samples = samples,
                                  .count = count,
                                  .bins = count < BINS ? count : BINS,
                                  .labels = allocate(count, 1),
                                  .before = allocate(BINS + 1, sizeof *segmenter.before)};
    keep_frequent_labels(&segmenter);
    for (size_t bin = 0; bin < segmenter.bins; bin++) {
        memcpy(segmenter.before[bin + 1], segmenter.before[bin], sizeof *segmenter.before);
        for (size_t i = first_of_bin(&segmenter, bin); i < first_of_bin(&segmenter, bin + 1); i++)
            segmenter.before[bin + 1][segmenter.labels[i]]++;
    }
    find_shortest_description(&segmenter);
    join_alike(&segmenter);
    for (size_t segment = 1; segment < segmenter.segments; segment++)
        boundaries[segment - 1] = boundary_before(&segmenter, segment);
    free(segmenter.labels);
    free(segmenter.before);
    return segmenter.segments - 1;
}
