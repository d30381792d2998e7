#include "pprof/replay/waits.h"

#include "pprof/replay/job.h"

const char *const pattern_names[PATTERN_COUNT] = {
    [PATTERN_LATE_SENDER] = "late_sender", [PATTERN_LATE_RECEIVER] = "late_receiver",
    [PATTERN_BARRIER] = "barrier",         [PATTERN_N_TO_N] = "n_to_n",
    [PATTERN_LATE_ROOT] = "late_root",     [PATTERN_EARLY_ROOT] = "early_root",
};

void waiting_add(void *sum, const void *added)
{
    struct waiting *to = sum;
    const struct waiting *from = added;
    to->time += from->time;
    to->count += from->count;
    to->longest = from->longest > to->longest ? from->longest : to->longest;
}

struct waiting_key waiting_key_of(const struct waiting *sum)
{
    const struct ledger_key *key = ledger_key_of(sum);
    return (struct waiting_key){(uint32_t)(key->first >> 32), (uint32_t)key->first,
                                (uint32_t)key->third, (enum pattern)key->second};
}

static void add_wait(struct harvest *harvest, const struct wait *wait)
{
    const struct scope *scope = harvest->scope;
    const struct trace_thread *threads = harvest->trace->threads.items;
    trace_time time = (wait->until < scope->to ? wait->until : scope->to) -
                      (wait->from > scope->from ? wait->from : scope->from);
    if (time <= 0 || !scope_has_rank(scope, threads[wait->thread].rank))
        return;
    struct ledger_key key = {two_halves(wait->thread, wait->node), wait->pattern,
                             threads[wait->cause].rank};
    waiting_add(ledger_get(&harvest->sums, &key), &(struct waiting){time, time, 1});
}

const struct inquiry waits_inquiry = {
    .name = "waits", .wait = add_wait, .sum_size = sizeof(struct waiting), .add_sums = waiting_add};
