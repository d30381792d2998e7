/* Cuts a sequence of steps into iterations as it passes, by a rule. */
#ifndef PPROF_STRUCTURE_CUTTER_H
#define PPROF_STRUCTURE_CUTTER_H

#include "pprof/structure/rhythm.h"
#include "pprof/structure/steps.h"

#define FEWEST_ITERATIONS 3

enum cut_manner {
    CUT_EACH,
    CUT_BEFORE_GATE,  /* the last call before the gate's */
    CUT_AFTER_RUN,    /* the last call before any that its inner loop does not make */
    CUT_BEFORE_PAUSE, /* a call that no other follows for a while */
    CUT_BY_RHYTHM,    /* the call before its first gap, also if some were inserted or left out */
};

/* Which calls of the symbol are cuts. */
struct cut_rule {
    uint32_t symbol;
    enum cut_manner manner;
    uint32_t gate;
    const bool *is_of_run; /* for each symbol, or NULL */
    double pause_ns;
    struct rhythm rhythm;
};

struct cut {
    struct step step;
    uint64_t index; /* among the steps that were fed */
};

/* Start with `rule` set. */
struct cutter {
    const struct cut_rule *rule;
    LIST(struct cut) cuts; /* for the caller to empty */
    uint64_t fed;
    LIST(struct held_call {
        struct cut cut;
        double level; /* of the gap after it */
    })
    held;
    size_t last_cut; /* among the held, if it has cut */
    bool has_cut;
};

void cutter_take(struct cutter *cutter, struct step step);

static inline void cutter_feed(struct cutter *cutter, struct step step)
{
    const struct cut_rule *rule = cutter->rule;
    if (step.symbol == rule->symbol || step.symbol == rule->gate ||
        (rule->is_of_run && !rule->is_of_run[step.symbol]))
        cutter_take(cutter, step);
    cutter->fed++;
}

void cutter_finish(struct cutter *cutter);
void cutter_free(struct cutter *cutter);

#endif
