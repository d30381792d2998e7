#include "pprof/analysis/caveats.h"

#include <stdlib.h>

#include "pprof/analysis/group_filter.h"
#include "pprof/analysis/throttling.h"
#include "pprof/util/folder.h"
#include "pprof/util/order.h"
#include "pprof/util/units.h"

#define DISTORTED_TIMERS_NAMED 20
#define NAME_BYTES_IN_A_WARNING 80

/* Adds the ranks of `wanted` that `present` lacks. */
static void add_absent(struct rank_set *absent, struct rank_range wanted,
                       const struct rank_set *present)
{
    uint32_t next = wanted.first;
    for (size_t i = 0; i < present->ranges.count && next <= wanted.last; i++) {
        struct rank_range range = present->ranges.items[i];
        if (range.last < next || range.first > wanted.last)
            continue;
        if (range.first > next)
            rank_set_add(absent, next, range.first - 1);
        next = range.last + 1;
    }
    if (next <= wanted.last)
        rank_set_add(absent, next, wanted.last);
}

static void warn_about_missing_ranks(struct study *study, const struct survey *survey)
{
    const struct rank_set *selected = &study->query->ranks;
    uint32_t last = study->run.size - 1;
    struct rank_set missing = {0}, present = {0};
    /* The trace says itself which ranks it lacks. */
    for (size_t i = 0; study->window.index && i < study->run.members.count; i++) {
        uint32_t rank = study->run.members.items[i].rank;
        if (window_lacks(&study->window, rank))
            rank_set_add(&present, rank, rank);
    }
    const char *excerpt = run_fact(&study->run, "excerpt_ranks");
    struct rank_set kept = {0};
    if (excerpt && rank_set_parse(&kept, excerpt)) {
        add_absent(&missing, (struct rank_range){0, last}, &kept);
        rank_set_join(&present, &missing);
        missing.ranges.count = 0;
    }
    rank_set_free(&kept);
    rank_set_join(&present, &survey->ranks);
    if (selected->ranges.count == 0)
        add_absent(&missing, (struct rank_range){0, last}, &present);
    for (size_t i = 0; i < selected->ranges.count; i++) {
        struct rank_range range = selected->ranges.items[i];
        range.last = range.last < last ? range.last : last;
        add_absent(&missing, range, &present);
    }
    if (missing.ranges.count)
        messages_add(study->messages, SEVERITY_LOSS,
                     "%s: the profile of %s (of %u) is missing; the report covers the others",
                     study->run.folder, rank_set_phrase(&missing, &study->pool), study->run.size);
    rank_set_free(&missing);
    rank_set_free(&present);
}

void warn_about_run(struct study *study)
{
    /* A report that read the events itself has no use for the window's profiles. */
    if (study->members_surveyed == 0)
        window_close(&study->window);
    const struct survey *survey = study_survey(study);
    warn_about_missing_ranks(study, survey);
    if (study->symbols && symbols_are_damaged(study->symbols))
        messages_add(study->messages, SEVERITY_DAMAGE,
                     "%s is damaged; lost: some source lines, unless their binaries are at hand",
                     folder_join(study->run.folder, SYMBOLS_FILE, &study->pool));
    for (size_t i = 0; i < survey->statuses.count; i++)
        messages_add(study->messages, SEVERITY_WARNING, "%s did not complete: %s",
                     rank_set_phrase(map_value(&survey->statuses, i), &study->pool),
                     (const char *)map_key(&survey->statuses, i));
    for (size_t i = 0; i < survey->notes.count; i++)
        messages_add(study->messages, SEVERITY_WARNING, "%s",
                     (const char *)map_key(&survey->notes, i));
    warn_about_throttling(study);
}

struct distorted {
    const char *name;
    double share;
};

static int worst_first(const void *first, const void *second)
{
    const struct distorted *a = first;
    const struct distorted *b = second;
    return a->share != b->share ? COMPARE(b->share, a->share) : strcmp(a->name, b->name);
}

static void list_distorted(struct buffer *text, const struct distorted *timers, size_t count)
{
    for (size_t i = 0; i < count && i < DISTORTED_TIMERS_NAMED; i++) {
        buffer_printf(text, "%s%.*s%s ", i ? ", " : "", NAME_BYTES_IN_A_WARNING, timers[i].name,
                      strlen(timers[i].name) > NAME_BYTES_IN_A_WARNING ? "..." : "");
        if (timers[i].share > 1)
            buffer_append_text(text, "(over 100%)");
        else
            buffer_printf(text, "(%.0f%%)", 100 * timers[i].share);
    }
    if (count > DISTORTED_TIMERS_NAMED)
        buffer_printf(text, " and %zu more (see `pprof flat --sort overhead`)",
                      count - DISTORTED_TIMERS_NAMED);
}

static void warn_about_distortion(struct study *study)
{
    const struct survey *survey = study_survey(study);
    struct distorted *timers = allocate(survey->timers.count, sizeof *timers);
    size_t count = 0;
    for (size_t i = 0; i < survey->timers.count; i++)
        if (survey->timers.items[i].distortion > 0 &&
            !throttling_has(&study->throttling, study_name(study, i)->text))
            timers[count++] =
                (struct distorted){study_name(study, i)->text, survey->timers.items[i].distortion};
    qsort(timers, count, sizeof *timers, worst_first);

    struct buffer list = {0};
    list_distorted(&list, timers, count);
    if (count)
        messages_add(study->messages, SEVERITY_WARNING,
                     "timer overhead (%s a call) distorts %zu timer%s by more than %.0f%%: %s",
                     readable_seconds(survey->timer_cost_s.mean).text, count, plural(count),
                     100 * DISTORTION_SHARE, buffer_text(&list));
    buffer_free(&list);
    free(timers);
}

void warn_about_timers(struct study *study)
{
    warn_about_distortion(study);
    group_filter_check(study);
    if (study->timer_place_problem)
        messages_add(study->messages, SEVERITY_NOTE, "%s", study->timer_place_problem);
}
