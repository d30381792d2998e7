#include "pprof/structure/cutter.h"

#include <stdlib.h>
#include <string.h>

/* What it costs to leave the expected call for another, in the rhythm's contrast. */
#define COST_OF_SLIP 0.4

/* Of one period around the held call, or from it on. Gives up above `enough`. */
static double misfit(const struct cutter *cutter, size_t call, bool around, double enough)
{
    const struct rhythm *rhythm = &cutter->rule->rhythm;
    size_t back = around ? rhythm->length / 2 : 0;
    back = back < call ? back : call;
    double sum = 0;
    for (size_t i = 0; i < rhythm->length && sum <= enough; i++) {
        size_t gap = call - back + i;
        if (gap + 1 < cutter->held.count)
            sum += level_distance(cutter->held.items[gap].level,
                                  rhythm->levels[(rhythm->length - back + i) % rhythm->length]);
    }
    return sum;
}

static size_t first_cut(const struct cutter *cutter)
{
    size_t best = 0;
    double least = INFINITY;
    for (size_t call = 0; call < cutter->rule->rhythm.length && call < cutter->held.count; call++) {
        double cost = misfit(cutter, call, false, least);
        if (cost < least)
            least = cost, best = call;
    }
    return best;
}

static size_t next_cut(const struct cutter *cutter)
{
    const struct rhythm *rhythm = &cutter->rule->rhythm;
    size_t expected = cutter->last_cut + rhythm->length, best = expected;
    double least = misfit(cutter, expected, true, INFINITY) - COST_OF_SLIP * rhythm->contrast;
    for (size_t slip = 1; slip <= rhythm->length / 2 && least > 0; slip++) {
        const size_t calls[] = {expected + slip, expected - slip};
        for (size_t i = 0; i < COUNT_OF(calls) && calls[0] + 1 < cutter->held.count; i++) {
            double cost = misfit(cutter, calls[i], true, least);
            if (cost < least)
                least = cost, best = calls[i];
        }
    }
    return best;
}

static void cut_by_rhythm(struct cutter *cutter, size_t calls_ahead)
{
    size_t length = cutter->rule->rhythm.length;
    while (cutter->held.count > cutter->last_cut + calls_ahead) {
        cutter->last_cut = cutter->has_cut ? next_cut(cutter) : first_cut(cutter);
        cutter->has_cut = true;
        LIST_APPEND(cutter->cuts, cutter->held.items[cutter->last_cut].cut);
    }
    if (cutter->last_cut > 8 * length) {
        size_t dropped = cutter->last_cut - length;
        cutter->held.count -= dropped;
        cutter->last_cut = length;
        memmove(cutter->held.items, cutter->held.items + dropped,
                cutter->held.count * sizeof *cutter->held.items);
    }
}

static bool ends_held(const struct cut_rule *rule, struct step step, double gap)
{
    if (rule->manner == CUT_BEFORE_GATE)
        return step.symbol == rule->gate;
    return rule->manner == CUT_AFTER_RUN ? step.symbol != rule->symbol : gap >= rule->pause_ns;
}

static void cut_at_held(struct cutter *cutter)
{
    if (cutter->held.count)
        LIST_APPEND(cutter->cuts, cutter->held.items[0].cut);
    cutter->held.count = 0;
}

void cutter_take(struct cutter *cutter, struct step step)
{
    const struct cut_rule *rule = cutter->rule;
    struct held_call call = {.cut = {step, cutter->fed}};
    struct held_call *last =
        cutter->held.count ? &cutter->held.items[cutter->held.count - 1] : NULL;
    double gap = last ? fmax(step.pace - last->cut.step.pace, 0) : 0;
    if (rule->manner == CUT_EACH) {
        LIST_APPEND(cutter->cuts, call.cut);
    } else if (rule->manner == CUT_BY_RHYTHM) {
        if (last)
            last->level = rhythm_level(&rule->rhythm, gap);
        LIST_APPEND(cutter->held, call);
        cut_by_rhythm(cutter, 3 * rule->rhythm.length);
    } else {
        if (last && ends_held(rule, step, gap))
            cut_at_held(cutter);
        cutter->held.count = 0;
        if (step.symbol == rule->symbol)
            LIST_APPEND(cutter->held, call);
    }
}

void cutter_finish(struct cutter *cutter)
{
    if (cutter->rule->manner == CUT_BY_RHYTHM)
        cut_by_rhythm(cutter, cutter->rule->rhythm.length);
    else
        cut_at_held(cutter);
}

void cutter_free(struct cutter *cutter)
{
    free(cutter->cuts.items);
    free(cutter->held.items);
}
