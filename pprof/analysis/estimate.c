/* How large a run's trace would be, and a filter that would make it smaller. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "lib/base/settings.h"
#include "lib/format/groups.h"
#include "pprof/analysis/trace_size.h"
#include "pprof/analysis/traced.h"
#include "pprof/util/order.h"
#include "pprof/util/units.h"

#define MEBIBYTE 1048576.0
#define USUAL_AIM_MIB 100
#define USUAL_LIMIT (1024 * MEBIBYTE)
/* A rank's trace that is smaller is not worth a filter. */
#define SMALL_TRACE MEBIBYTE
#define SHORT_CALL_S 10e-6
#define SHORT_CALL_TEXT "10us"
#define NOTABLE_SHARE 0.01
#define LONGEST_PATTERN 100
#define ROWS_FOR_PEOPLE 20

static const struct column columns[] = {
    COLUMN("name", "Timer", UNIT_TEXT, .label = true, .names_timer = true),
    COLUMN("group", NULL, UNIT_TEXT),
    COLUMN("bytes", "Trace", UNIT_BYTES),
    COLUMN("share", "Share", UNIT_SHARE),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_DETAIL),
    COLUMN("calls", "Calls", UNIT_COUNT),
    COLUMN("incl_per_call_s", "Per call", UNIT_SECONDS),
    COLUMN("filter", "Filter", UNIT_TEXT),
    COLUMN("filtered_bytes", NULL, UNIT_BYTES),
};

struct timer_size {
    uint32_t name;
    uint64_t calls;
    double seconds, bytes, filtered_bytes;
    bool is_placed, is_excluded;
    bool holds_messages; /* a call may, in itself or below */
    unsigned traits;
    const char *original; /* as the runtime knows it, or NULL */
};

struct totals {
    double all, largest;
    uint32_t largest_rank;
};

struct estimate {
    struct study *study;
    LIST(struct timer_size) timers; /* for each name */
    LIST(unsigned) traits;          /* the same */
    size_t measured_counters;
    struct totals whole, filtered;
    double unowned_bytes;
    struct buffer exclusions;
    bool drops_short_calls;

    /* Of the rank being added. */
    const struct profile *profile;
    double rank_bytes;
};

static void add_node(void *state, const struct node *node, double bytes)
{
    struct estimate *estimate = state;
    struct timer_size *timer = &estimate->timers.items[node->name];
    timer->calls += node->calls;
    timer->seconds += node->outermost ? profile_seconds(estimate->profile, node->ticks) : 0;
    timer->bytes += bytes;
    timer->is_placed |= node->placed;
    estimate->rank_bytes += bytes;
}

static bool is_short(const struct timer_size *timer)
{
    return timer->seconds < SHORT_CALL_S * (double)timer->calls;
}

static bool is_dropped_if_short(const struct timer_size *timer)
{
    return is_short(timer) && !timer->holds_messages;
}

static void add_filtered_node(void *state, const struct node *node, double bytes)
{
    struct estimate *estimate = state;
    struct timer_size *timer = &estimate->timers.items[node->name];
    if (timer->is_excluded || (estimate->drops_short_calls && is_dropped_if_short(timer)))
        return;
    timer->filtered_bytes += bytes;
    estimate->rank_bytes += bytes;
}

static void note_messages(struct estimate *estimate, const struct thread *thread)
{
    for (size_t i = thread->node_count; i-- > 1;) {
        const struct node *node = &thread->nodes[i];
        struct timer_size *timer = &estimate->timers.items[node->name];
        timer->holds_messages |= timer->traits && !(timer->traits & POLLS);
        estimate->timers.items[thread->nodes[node->parent].name].holds_messages |=
            timer->holds_messages;
    }
}

static struct totals add_up(struct estimate *estimate,
                            void (*add)(void *state, const struct node *node, double bytes))
{
    struct study *study = estimate->study;
    struct totals totals = {0};
    estimate->unowned_bytes = 0;
    for (size_t position = 0; (estimate->profile = study_next(study, &position));) {
        const struct profile *profile = estimate->profile;
        for (uint32_t i = (uint32_t)estimate->timers.count; i < study->run.catalog.names.count;
             i++) {
            unsigned traits = routine_traits(study_name(study, i));
            LIST_APPEND(estimate->timers, (struct timer_size){.name = i, .traits = traits});
            LIST_APPEND(estimate->traits, traits);
        }
        estimate->rank_bytes = 0;
        double unowned = trace_size_of(profile, &(struct size_model){estimate->traits.items,
                                                                     estimate->measured_counters,
                                                                     add, estimate});
        for (size_t i = 0; add == add_node && i < profile->threads.count; i++)
            note_messages(estimate, &profile->threads.items[i]);
        estimate->unowned_bytes += unowned;
        totals.all += estimate->rank_bytes + unowned;
        if (estimate->rank_bytes + unowned > totals.largest)
            totals = (struct totals){totals.all, estimate->rank_bytes + unowned, profile->rank};
    }
    return totals;
}

static size_t count_measured_counters(const struct run *run)
{
    const char *list = run_fact(run, "setting.counters");
    size_t count = list && *list;
    while (list && (list = strchr(list + (*list == ','), ',')))
        count++;
    return count;
}

/* Whatever a shell, the config file or a pattern would read as more than a letter becomes '?'. */
static const char *pattern_for(const char *name, struct pool *pool)
{
    char *pattern = pool_copy(pool, name, strnlen(name, LONGEST_PATTERN));
    for (char *letter = pattern; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("_:.<>()", *letter))
            *letter = (unsigned char)*letter < 0x80 ? '?' : '*';
    return strlen(name) > LONGEST_PATTERN ? pool_printf(pool, "%s*", pattern) : pattern;
}

static bool may_be_excluded(const struct estimate *estimate, const struct timer_size *timer)
{
    return timer->original && !timer->is_placed && !(timer->traits & ~POLLS) &&
           !study_name(estimate->study, timer->name)->is_builtin;
}

/* Returns the bytes that it saves. */
static double exclude(struct estimate *estimate, const struct timer_size *chosen)
{
    const char *pattern = pattern_for(chosen->original, &estimate->study->pool);
    struct timer_size *first = estimate->timers.items, *end = first + estimate->timers.count;
    if (estimate->exclusions.size + strlen(pattern) + 2 >
        sizeof((struct settings *)0)->trace_exclude)
        return 0;
    for (const struct timer_size *timer = first; timer < end; timer++)
        if (timer->traits & ~POLLS &&
            pattern_matches(pattern, study_name(estimate->study, timer->name)->text))
            return 0;
    buffer_printf(&estimate->exclusions, "%s%s", estimate->exclusions.size ? "," : "", pattern);
    double saved = 0;
    for (struct timer_size *timer = first; timer < end; timer++)
        if (!timer->is_excluded && timer->original && pattern_matches(pattern, timer->original)) {
            timer->is_excluded = true;
            saved += timer->bytes;
        }
    return saved;
}

static int shortest_first(const void *first, const void *second)
{
    const struct timer_size *a = first, *b = second;
    double excess = a->seconds / (double)a->calls - b->seconds / (double)b->calls;
    return excess != 0 ? COMPARE(excess, 0) : COMPARE(a->name, b->name);
}

static double aim_of(const struct estimate *estimate)
{
    size_t megabytes = estimate->study->query->trace.megabytes;
    return (double)(megabytes ? megabytes : USUAL_AIM_MIB) * MEBIBYTE;
}

/* Short and frequent timers go first, then longer ones until the trace is small enough. Calls that
 * hold messages stay, so that waits can still be found. */
static void propose_filter(struct estimate *estimate)
{
    LIST(struct timer_size) notable = {0};
    double left = estimate->whole.all, droppable = 0;
    for (size_t i = 0; i < estimate->timers.count; i++) {
        const struct timer_size *timer = &estimate->timers.items[i];
        if (timer->bytes >= NOTABLE_SHARE * left && may_be_excluded(estimate, timer))
            LIST_APPEND(notable, *timer);
    }
    if (notable.count)
        qsort(notable.items, notable.count, sizeof *notable.items, shortest_first);
    double aim = aim_of(estimate) * estimate->whole.all / estimate->whole.largest;
    for (size_t i = 0; i < notable.count; i++)
        if (!estimate->timers.items[notable.items[i].name].is_excluded &&
            (is_short(&notable.items[i]) || left > aim))
            left -= exclude(estimate, &notable.items[i]);
    for (size_t i = 0; i < estimate->timers.count; i++) {
        const struct timer_size *timer = &estimate->timers.items[i];
        droppable += !timer->is_excluded && is_dropped_if_short(timer) ? timer->bytes : 0;
    }
    estimate->drops_short_calls =
        droppable > left / 4 && droppable > NOTABLE_SHARE * estimate->whole.all;
    free(notable.items);
}

static void note_original(void *state, uint32_t name, struct cursor text)
{
    struct estimate *estimate = state;
    if (name < estimate->timers.count)
        estimate->timers.items[name].original =
            pool_copy(&estimate->study->pool, text.at, cursor_left(&text));
}

static void put_row(struct estimate *estimate, struct table *table, const struct name *name,
                    const struct timer_size *timer)
{
    struct cell share = ratio_cell(timer->bytes, estimate->whole.all);
    const char *filter = timer->is_excluded                     ? "excluded"
                         : timer->filtered_bytes < timer->bytes ? "too short"
                                                                : NULL;
    TABLE_PUT(table, text_cell(name->text), text_cell(name->group),
              count_cell((uint64_t)fmin(round(timer->bytes), 1e19)), share, share,
              timer->calls ? count_cell(timer->calls) : EMPTY_CELL,
              ratio_cell(timer->seconds, (double)timer->calls), text_cell(filter),
              count_cell((uint64_t)fmin(round(timer->filtered_bytes), 1e19)));
}

static const char *describe(const struct totals *totals, struct pool *pool)
{
    return pool_printf(pool, "about %s, with at most %s on one rank (%u)",
                       readable_bytes(totals->all).text, readable_bytes(totals->largest).text,
                       totals->largest_rank);
}

static void show_proposal(struct estimate *estimate)
{
    struct study *study = estimate->study;
    struct pool *pool = &study->pool;
    double needed = 1.25 * estimate->filtered.largest;
    const char *const settings[][2] = {
        {"trace-exclude", estimate->exclusions.size ? buffer_text(&estimate->exclusions) : NULL},
        {"trace-min-duration", estimate->drops_short_calls ? SHORT_CALL_TEXT : NULL},
        {"trace-limit",
         needed > USUAL_LIMIT ? pool_printf(pool, "%.0fG", ceil(needed / USUAL_LIMIT)) : NULL},
    };
    const char *flags = "profrun --trace", *lines = "    trace = on\n";
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i][1]) {
            flags = pool_printf(pool, i ? "%s --%s %s" : "%s --%s '%s'", flags, settings[i][0],
                                settings[i][1]);
            lines = pool_printf(pool, "%s    %s = %s\n", lines, settings[i][0], settings[i][1]);
        }
    const char *heading =
        estimate->filtered.all < estimate->whole.all
            ? pool_printf(pool, "With this filter: %s", describe(&estimate->filtered, pool))
        : estimate->whole.largest > aim_of(estimate) ? "No filter helps, short of losing messages"
                                                     : "No filter is needed";
    if (study->sink->verbatim)
        study->sink->verbatim(
            study->sink, heading,
            pool_printf(pool, "    %s\nor, in the file that --config names:\n%s", flags, lines));
    else
        messages_add(study->messages, SEVERITY_NOTE, "%s: %s", heading, flags);
    if (estimate->filtered.largest > aim_of(estimate))
        messages_add(
            study->messages, SEVERITY_NOTE,
            "that is still over %s a rank; trace a period with --trace-from and --trace-to, "
            "or some ranks with --trace-ranks",
            readable_bytes(aim_of(estimate)).text);
}

static void show(struct estimate *estimate, struct table *table)
{
    struct study *study = estimate->study;
    for (size_t i = 0; i < estimate->timers.count; i++)
        if (estimate->timers.items[i].bytes > 0)
            put_row(estimate, table, study_name(study, i), &estimate->timers.items[i]);
    if (estimate->unowned_bytes > 0)
        put_row(estimate, table, &(struct name){.text = ".events", .group = GROUP_DEFAULT},
                &(struct timer_size){.bytes = estimate->unowned_bytes,
                                     .filtered_bytes = estimate->unowned_bytes});
    if (study->sink->for_people && !table->limit && table_rows(table) > ROWS_FOR_PEOPLE) {
        messages_add(study->messages, SEVERITY_NOTE, "these are %d of %zu timers; -n shows more",
                     ROWS_FOR_PEOPLE, table_rows(table));
        table->limit = ROWS_FOR_PEOPLE;
    }
    table_flush(table, pool_printf(&study->pool, "A trace would take %s",
                                   describe(&estimate->whole, &study->pool)));
    table_finish(table);
    show_proposal(estimate);
}

bool report_estimate(struct study *study)
{
    struct table table = study_table(study, columns, COUNT_OF(columns));
    if (!table_choose_order(&table, "bytes", study->messages))
        return false;
    struct estimate estimate = {.study = study,
                                .measured_counters = count_measured_counters(&study->run)};
    estimate.whole = add_up(&estimate, add_node);
    decoder_visit_names(&study->run.decoder, note_original, &estimate);
    if (estimate.whole.largest > SMALL_TRACE)
        propose_filter(&estimate);
    estimate.filtered = add_up(&estimate, add_filtered_node);
    show(&estimate, &table);
    free(estimate.timers.items);
    free(estimate.traits.items);
    buffer_free(&estimate.exclusions);
    return true;
}
